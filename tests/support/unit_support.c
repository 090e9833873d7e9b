#include "check.h"

#include "support/arena.h"
#include "support/nearest.h"
#include "support/table.h"
#include "support/text.h"
#include "support/vector.h"

static bool holds(const struct table *table, uint32_t hash, uint32_t wanted) {
  TABLE_EACH (table, hash, item) {
    if (item == wanted)
      return true;
  }
  return false;
}

static void a_table_agrees_with_an_array(void) {
  enum { ITEMS = 200, STEPS = 20000 };
  bool present[ITEMS] = {0};
  struct table table = {0};
  for (uint32_t step = 0; step < STEPS; step++) {
    uint32_t item = (uint32_t)(hash_word(1, step) % ITEMS);
    // Few hashes, near the end of the table: long runs that wrap around.
    uint32_t hash = UINT32_MAX - item % 23;
    CHECK_EQ(holds(&table, hash, item), present[item]);
    if (present[item])
      table_remove(&table, hash, item);
    else
      CHECK(table_insert(&table, hash, item));
    present[item] = !present[item];
  }
  table_free(&table);
}

static void a_vector_outgrows_its_room_or_stays_as_it_was(void) {
  int room[2];
  VECTOR(int) numbers = VECTOR_IN(room);
  CHECK(VECTOR_PUSH(&numbers, 1) && VECTOR_PUSH(&numbers, 2));
  mem_fail_nth(1);
  CHECK(!VECTOR_PUSH(&numbers, 3));
  CHECK(numbers.items == room && numbers.count == 2);
  for (int i = 3; i <= 100; i++)
    CHECK(VECTOR_PUSH(&numbers, i));
  for (int i = 0; i < 100; i++)
    CHECK_EQ(numbers.items[i], i + 1);
  VECTOR_FREE(&numbers);
}

static void an_arena_gives_zeroed_aligned_pieces(void) {
  struct arena arena = {0};
  for (size_t size = 0; size < 3000; size += 37) {
    char *piece = arena_alloc(&arena, size, 1);
    CHECK(piece && (uintptr_t)piece % 8 == 0);
    for (size_t i = 0; i < size; i++)
      CHECK(!piece[i]++);
  }
  CHECK(!arena_alloc(&arena, SIZE_MAX / 2, 4));
  arena_free(&arena);
}

static void a_text_remembers_that_it_failed(void) {
  struct text text = {0};
  text_printf(&text, "%d%s", 4, "2");
  CHECK(str_equal(text_get(&text), STR("42")));
  mem_fail_nth(1);
  text_printf(&text, "%500d", 1);
  text_add(&text, STR("x"));
  CHECK(str_equal(text_get(&text), STR("out of memory")));
  text_free(&text);
}

static void the_nearest_word_is_found(void) {
  struct nearest nearest = {.word = STR("WRTIE")};
  nearest_offer(&nearest, STR("barrier"));
  CHECK(!nearest_is_close(&nearest));
  CHECK(nearest_offer(&nearest, STR("write")));
  CHECK(!nearest_offer(&nearest, STR("wrote")));
  CHECK(nearest.distance == 1 && nearest_is_close(&nearest));
}

int main(void) {
  RUN(a_table_agrees_with_an_array);
  RUN(a_vector_outgrows_its_room_or_stays_as_it_was);
  RUN(an_arena_gives_zeroed_aligned_pieces);
  RUN(a_text_remembers_that_it_failed);
  RUN(the_nearest_word_is_found);
  return 0;
}
