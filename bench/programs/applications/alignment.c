// Dynamic programming: a global table of two dimensions, macros that repeat
// their arguments, and two rows on the stack that change places.
#include <stdio.h>
#include <string.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { LONGEST = 80 };

int score[LONGEST + 1][LONGEST + 1];
struct {
  int match, mismatch, gap;
} weights = {3, -2, -1};
struct {
  int score, row, column;
} best;

void align(const char *a, const char *b) {
  best.score = 0;
  for (size_t i = 1; i <= strlen(a); i++)
    for (size_t j = 1; b[j - 1]; j++) {
      score[i][j] = score[i - 1][j - 1] +
                    (a[i - 1] == b[j - 1] ? weights.match : weights.mismatch);
      score[i][j] = MAX(score[i][j], score[i - 1][j] + weights.gap);
      score[i][j] = MAX(score[i][j], score[i][j - 1] + weights.gap);
      if (score[i][j] < 0)
        score[i][j] = 0;
      if (score[i][j] > best.score)
        best.score = score[i][j], best.row = i, best.column = j;
    }
}

int distance(const char *a, int m, const char *b, int n) {
  int one[LONGEST + 1], other[LONGEST + 1], *last = one, *row = other;
  for (int j = 0; j <= n; j++)
    last[j] = j;
  for (int i = 1; i <= m; i++) {
    row[0] = i;
    for (int j = 1; j <= n; j++)
      row[j] = MIN(MIN(last[j], row[j - 1]) + 1,
                   last[j - 1] + (a[i - 1] != b[j - 1]));
    int *done = row;
    row = last, last = done;
  }
  return last[n];
}

int main(void) {
  char a[LONGEST + 1] = "", b[LONGEST + 1] = "";
  for (int i = 0; i < LONGEST; i++)
    a[i] = "ACGT"[i * i / 3 % 4], b[i] = "ACGT"[(i + 5) * (i + 5) / 7 % 4];
  align(a, b);
  printf("%d %d %d %d\n", best.score, best.row, best.column,
         distance(a, LONGEST, b, LONGEST - 7));
}
