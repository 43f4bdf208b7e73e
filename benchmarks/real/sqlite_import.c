/* Imports orders into SQLite: one thread makes and checks them, and another stores them. docs/tutorial.md profiles it.
 * Usage: sqlite_import [BATCHES]; without a count it runs until it is ended. */
#include <coz.h>
#include <pthread.h>
#include <semaphore.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBatch = 200, kQueue = 2, kRowsKept = 2000, kNote = 2048 };

struct order {
  long id;
  char customer[24];
  unsigned checksum;
};

static struct order queue[kQueue][kBatch];
static sem_t free_places, batches_ready;
static long batches = -1;
static sqlite3* database;

static void check(int result) {
  if (result == SQLITE_OK || result == SQLITE_DONE) return;
  fprintf(stderr, "sqlite_import: %s\n", sqlite3_errmsg(database));
  exit(1);
}

static void make_order(struct order* order, long id) {
  unsigned checksum = (unsigned)id;
  for (int i = 0; i < kNote; ++i) checksum = (checksum ^ (unsigned)i) * 16777619U;
  order->id = id % kRowsKept;
  order->checksum = checksum;
  snprintf(order->customer, sizeof order->customer, "customer %ld", id * 7919 % 1000);
}

static void* make_orders(void* unused) {
  for (long batch = 0; batch != batches; ++batch) {
    sem_wait(&free_places);
    for (int i = 0; i < kBatch; ++i) make_order(&queue[batch % kQueue][i], batch * kBatch + i);
    sem_post(&batches_ready);
  }
  return unused;
}

static void store_order(const struct order* order) {
  static sqlite3_stmt* insert;
  if (!insert) check(sqlite3_prepare_v2(database, "REPLACE INTO orders VALUES(?, ?, ?)", -1, &insert, NULL));
  sqlite3_bind_int64(insert, 1, order->id);
  sqlite3_bind_text(insert, 2, order->customer, -1, SQLITE_STATIC);
  sqlite3_bind_int64(insert, 3, order->checksum);
  check(sqlite3_step(insert));
#ifdef PREPARE_ONCE
  sqlite3_reset(insert);
#else
  sqlite3_finalize(insert);
  insert = NULL;
#endif
}

int main(int count, char** arguments) {
  if (count > 1) batches = atol(arguments[1]);
  check(sqlite3_open(":memory:", &database));
  check(sqlite3_exec(database,
                     "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, checksum INTEGER);"
                     "CREATE INDEX by_customer ON orders(customer)",
                     NULL, NULL, NULL));
  sem_init(&free_places, 0, kQueue);
  sem_init(&batches_ready, 0, 0);
  pthread_t maker;
  pthread_create(&maker, NULL, make_orders, NULL);
  for (long batch = 0; batch != batches; ++batch) {
    sem_wait(&batches_ready);
    for (int i = 0; i < kBatch; ++i) store_order(&queue[batch % kQueue][i]);
    sem_post(&free_places);
    COZ_PROGRESS_NAMED("batches");
  }
  pthread_join(maker, NULL);
  return 0;
}
