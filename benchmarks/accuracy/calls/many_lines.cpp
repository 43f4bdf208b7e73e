// The cost beneath one call is spread over many lines, each too small to stand out.
#include "truth.h"

[[gnu::noinline]] void check(double us) {
  WORK(us * 0.80);
  WORK(us * 0.81);
  WORK(us * 0.82);
  WORK(us * 0.83);
  WORK(us * 0.84);
  WORK(us * 0.85);
  WORK(us * 0.86);
  WORK(us * 0.87);
  WORK(us * 0.88);
  WORK(us * 0.89);
  WORK(us * 0.90);
  WORK(us * 0.91);
  WORK(us * 0.92);
  WORK(us * 0.93);
  WORK(us * 0.94);
  WORK(us * 0.95);
  WORK(us * 0.96);
  WORK(us * 0.97);
  WORK(us * 0.98);
  WORK(us * 0.99);
  WORK(us * 1.00);
  WORK(us * 1.01);
  WORK(us * 1.02);
  WORK(us * 1.03);
  WORK(us * 1.04);
  WORK(us * 1.05);
  WORK(us * 1.06);
  WORK(us * 1.07);
  WORK(us * 1.08);
  WORK(us * 1.09);
  WORK(us * 1.10);
  WORK(us * 1.11);
  WORK(us * 1.12);
  WORK(us * 1.13);
  WORK(us * 1.14);
  WORK(us * 1.15);
  WORK(us * 1.16);
  WORK(us * 1.17);
  WORK(us * 1.18);
  WORK(us * 1.19);
}

int main() {
  truth::forever([] {
    check(15 * truth::remaining);  // TARGET
    WORK(700);
    WORK(600);
    truth::progress();
  });
  truth::measure();
}
