#include "support/nearest.h"

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/// Only this much of each word is compared, which bounds time and memory.
enum { COMPARED = 96 };

static int lower_case_at(MlirStringRef word, size_t at) {
  int c = (unsigned char)word.data[at];
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static size_t edit_distance(MlirStringRef a, MlirStringRef b) {
  size_t n = smaller(a.length, COMPARED), m = smaller(b.length, COMPARED);
  size_t rows[3][COMPARED + 1];
  for (size_t i = 0; i <= n; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    for (size_t j = 0; j <= m; j++) {
      if (!i || !j) {
        row[j] = i + j;
        continue;
      }
      row[j] = smaller(
          smaller(above[j], row[j - 1]) + 1,
          above[j - 1] + (lower_case_at(a, i - 1) != lower_case_at(b, j - 1)));
      if (i > 1 && j > 1 &&
          lower_case_at(a, i - 1) == lower_case_at(b, j - 2) &&
          lower_case_at(a, i - 2) == lower_case_at(b, j - 1))
        row[j] = smaller(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[n % 3][m] + (a.length - n) + (b.length - m);
}

bool nearest_offer(struct nearest *nearest, MlirStringRef candidate) {
  size_t a = nearest->word.length, b = candidate.length;
  if (nearest->best.data && (a > b ? a - b : b - a) >= nearest->distance)
    return false;
  size_t distance = edit_distance(nearest->word, candidate);
  if (nearest->best.data && distance >= nearest->distance)
    return false;
  nearest->best = candidate;
  nearest->distance = distance;
  return true;
}

bool nearest_is_close(const struct nearest *nearest) {
  return nearest->best.data &&
         nearest->distance <= smaller(3, 1 + nearest->word.length / 5);
}
