// The system's own numerical, image and cryptographic libraries.
#include <cblas.h>
#include <gmp.h>
#include <gtest/gtest.h>
#include <openssl/bn.h>
#include <openssl/evp.h>
#include <regex.h>

#include <cstdio>
#include <sstream>
#include <vector>

// It needs <cstdio> first.
#include <jpeglib.h>

#include "single_step.h"

namespace causal::testing {
namespace {

// The few instructions before a jump through a table may get no caller.
void expect_callers_found(const std::function<void()>& work) {
  const Walks walks = walk_at_every_instruction(work);
  EXPECT_GT(walks.right, 1000U);
  EXPECT_EQ(walks.wrong, 0U) << walks;
  EXPECT_LE(walks.cut_short, walks.right / 20) << walks;
}

TEST(Libraries, OpenBlas) {
  constexpr int kSide = 24, kSize = kSide * kSide;
  std::vector<double> a(kSize, 1), b(kSize, 1), c(kSize);
  expect_callers_found([&] {
    cblas_daxpy(kSize, 2, a.data(), 1, c.data(), 1);
    cblas_dnrm2(kSize, a.data(), 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, kSide, kSide, 1, a.data(), kSide, b.data(), 1, 0, c.data(), 1);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1, a.data(), kSide, b.data(), kSide, 0,
                c.data(), kSide);
  });
}

// Reading the code must never overrule a table that is right.
TEST(Libraries, CompiledCode) {
  expect_callers_found([] {
    std::ostringstream text;
    text << 1.5 << std::make_error_code(std::errc::timed_out).message();
    regex_t pattern;
    regcomp(&pattern, "[0-9]+(C|D).*out", REG_EXTENDED);
    EXPECT_EQ(regexec(&pattern, text.str().c_str(), 0, nullptr, 0), 0);
    regfree(&pattern);
  });
}

TEST(Libraries, Gmp) {
  mpz_t p, q, result;
  mpz_inits(p, q, result, nullptr);
  mpz_ui_pow_ui(p, 7, 1500);
  mpz_ui_pow_ui(q, 11, 1000);
  expect_callers_found([&] {
    mpz_mul(result, p, q);
    mpz_tdiv_q(result, result, q);
  });
  mpz_clears(p, q, result, nullptr);
}

TEST(Libraries, JpegTurbo) {
  constexpr int kSide = 16;
  jpeg_compress_struct job{};
  jpeg_error_mgr errors{};
  job.err = jpeg_std_error(&errors);
  jpeg_create_compress(&job);
  job.image_width = kSide;
  job.image_height = 2 * kSide;
  job.input_components = 3;
  job.in_color_space = JCS_RGB;
  jpeg_set_defaults(&job);
  std::vector<unsigned char> row(3UL * kSide, 7), room(1 << 16);
  std::vector<unsigned char*> rows(kSide, row.data());
  unsigned char* out = room.data();
  unsigned long size = room.size();
  jpeg_mem_dest(&job, &out, &size);
  jpeg_start_compress(&job, TRUE);
  expect_callers_found([&] { jpeg_write_scanlines(&job, rows.data(), kSide); });
  jpeg_destroy_compress(&job);
}

TEST(Libraries, OpenSslDigestsAndCiphers) {
  std::vector<unsigned char> data(1024), out(2048);
  for (const EVP_MD* digest : {EVP_sha1(), EVP_sha256(), EVP_sha512()})
    expect_callers_found([&] { EVP_Digest(data.data(), data.size(), out.data(), nullptr, digest, nullptr); });
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  for (const EVP_CIPHER* cipher : {EVP_aes_128_ctr(), EVP_aes_128_gcm(), EVP_chacha20()}) {
    EVP_EncryptInit(context, cipher, data.data(), data.data());
    int size = 0;
    expect_callers_found([&] {
      for (int i = 0; i < 4; ++i) EVP_EncryptUpdate(context, out.data(), &size, data.data(), 1024);
    });
  }
  EVP_CIPHER_CTX_free(context);
}

TEST(Libraries, OpenSslBigNumbers) {
  BN_CTX* context = BN_CTX_new();
  BN_MONT_CTX* montgomery = BN_MONT_CTX_new();
  BIGNUM *modulus = BN_get_rfc2409_prime_1024(nullptr), *x = BN_dup(modulus), *result = BN_new();
  BN_sub_word(x, 5);
  BN_MONT_CTX_set(montgomery, modulus, context);
  expect_callers_found([&] {
    BN_mod_mul_montgomery(result, x, x, montgomery, context);
    BN_mod_mul_montgomery(result, result, x, montgomery, context);
  });
  for (BIGNUM* number : {modulus, x, result}) BN_free(number);
  BN_MONT_CTX_free(montgomery);
  BN_CTX_free(context);
}

}  // namespace
}  // namespace causal::testing
