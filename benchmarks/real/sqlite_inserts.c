/* Two threads insert rows, each into a database of its own, while a third now and then adds up a column.
 * Usage: sqlite_inserts [ROWS], for each thread; without a count it runs until it is ended. */
#include <coz.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef PLANT_PROGRESS
#define PLANT_PROGRESS COZ_PROGRESS_NAMED("inserts")
#endif

enum { kWriters = 2, kRowsKept = 2000 };
static long rows = -1;

static void check(sqlite3* database, int result) {
  if (result == SQLITE_OK || result == SQLITE_DONE) return;
  fprintf(stderr, "sqlite_inserts: %s\n", sqlite3_errmsg(database));
  exit(1);
}

static void execute(sqlite3* database, const char* sql) {
  check(database, sqlite3_exec(database, sql, NULL, NULL, NULL));
}

static sqlite3* open_table(void) {
  sqlite3* database = NULL;
  const int result = sqlite3_open(":memory:", &database);
  check(database, result);
  execute(database, "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, amount INTEGER)");
  execute(database, "CREATE INDEX by_customer ON orders(customer)");
  return database;
}

static void insert_row(sqlite3* database, long row) {
  char sql[128];
  snprintf(sql, sizeof sql, "INSERT OR REPLACE INTO orders VALUES(%ld, 'customer %ld', %ld)", row % kRowsKept,
           row * 7919 % 1000, row % 97);
  execute(database, sql);
}

static void* write_rows(void* unused) {
  sqlite3* database = open_table();
  for (long row = 0; row != rows; ++row) {
    insert_row(database, row);
    PLANT_PROGRESS;
  }
  sqlite3_close(database);
  return unused;
}

static void* add_up(void* unused) {
  sqlite3* database = open_table();
  for (long row = 0; row < 100; ++row) insert_row(database, row);
  while (usleep(10000) == 0) execute(database, "SELECT sum(amount) FROM orders");
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1) rows = atol(argv[1]);
#ifdef WITHOUT_MEMORY_STATISTICS /* The change that docs/tutorial.md tries. */
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
#endif
  pthread_t writers[kWriters], reader;
  pthread_create(&reader, NULL, add_up, NULL);
  for (int i = 0; i < kWriters; ++i) pthread_create(&writers[i], NULL, write_rows, NULL);
  for (int i = 0; i < kWriters; ++i) pthread_join(writers[i], NULL);
  return 0;
}
