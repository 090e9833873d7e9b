// Fields of one struct are different memory, and the loop's bound is read from
// another.
#include <stdio.h>

struct particle {
  double x, y, vx, vy;
};
struct config {
  double dt, drag;
  int n;
};

void push(struct particle *restrict p, const struct config *restrict c) {
  for (int i = 0; i < c->n; i++) {
    p[i].vx *= 1 - c->drag * c->dt;
    p[i].vy *= 1 - c->drag * c->dt;
    p[i].x += p[i].vx * c->dt;
    p[i].y += p[i].vy * c->dt;
  }
}

int main(void) {
  static struct particle p[300];
  struct config c = {0.1, 0.2, 300};
  for (int i = 0; i < c.n; i++)
    p[i] = (struct particle){i, -i, 1, 2};
  for (int t = 0; t < 40; t++)
    push(p, &c);
  printf("%f %f\n", p[7].x, p[9].y);
}
