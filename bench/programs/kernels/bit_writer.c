// State in a struct that a loop updates on some paths only.
#include <stdio.h>

struct writer {
  unsigned bits;
  int count, length;
};

void encode(struct writer *restrict w, unsigned char *restrict out,
            const int *restrict symbols, int n) {
  for (int i = 0; i < n; i++) {
    int width = symbols[i] < 4 ? 3 : 7;
    w->bits |= (unsigned)symbols[i] << w->count;
    w->count += width;
    if (w->count >= 8) {
      out[w->length++] = w->bits & 255;
      w->bits >>= 8;
      w->count -= 8;
    }
  }
}

int main(void) {
  static int symbols[6000];
  static unsigned char out[6000];
  struct writer w = {0, 0, 0};
  for (int i = 0; i < 6000; i++)
    symbols[i] = i * 7 % 23;
  encode(0, 0, 0, 0);
  encode(&w, out, symbols, 6000);
  unsigned hash = 0;
  for (int i = 0; i < w.length; i++)
    hash = hash * 31 + out[i];
  printf("%u %d\n", hash, w.count);
}
