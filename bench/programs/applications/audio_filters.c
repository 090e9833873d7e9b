// Signal processing: state in an array of structs, walking pointers, a ring
// buffer and a meter.
#include <math.h>
#include <stdio.h>
#include <string.h>

struct biquad {
  float b[3], a[2], z[2];
};
struct echo {
  float ring[64], feedback;
  unsigned at;
};
struct meter {
  float peak, energy;
  long clipped;
};

void cascade(struct biquad *restrict stages, int count, float *restrict samples,
             int n) {
  for (int s = 0; s < count; s++)
    for (float *x = samples; x != samples + n; x++) {
      float y = stages[s].b[0] * *x + stages[s].z[0];
      stages[s].z[0] =
          stages[s].b[1] * *x - stages[s].a[0] * y + stages[s].z[1];
      stages[s].z[1] = stages[s].b[2] * *x - stages[s].a[1] * y;
      *x = y;
    }
}

void add_echo(struct echo *e, float *samples, int n) {
  while (n--) {
    *samples += e->feedback * e->ring[e->at];
    e->ring[e->at] = *samples++;
    e->at = (e->at + 1) % 64;
  }
}

void quantise(const float *in, short *restrict out, int n,
              struct meter *restrict m) {
  int i = 0;
  do {
    m->energy += in[i] * in[i];
    if (fabsf(in[i]) > m->peak)
      m->peak = fabsf(in[i]);
    if (fabsf(in[i]) > 1) {
      out[i] = in[i] > 0 ? 32767 : -32767;
      m->clipped++;
    } else {
      out[i] = (short)(in[i] * 32767);
    }
  } while (++i < n);
}

int main(void) {
  struct biquad stages[3];
  for (int s = 0; s < 3; s++)
    stages[s] = (struct biquad){{0.3f, 0.5f, 0.2f}, {-0.1f * s, 0.1f}, {0, 0}};
  struct echo e;
  memset(&e, 0, sizeof e);
  e.feedback = 0.4f;
  struct meter m = {0, 0, 0};
  long total = 0;
  for (int block = 0; block < 16; block++) {
    float samples[256];
    short pcm[256];
    for (int i = 0; i < 256; i++)
      samples[i] = (i * (block + 1) % 50 - 25) / 25.0f;
    cascade(stages, 3, samples, 256);
    add_echo(&e, samples, 256);
    quantise(samples, pcm, 256, &m);
    total += pcm[block];
  }
  printf("%f %f %ld %ld\n", m.peak, m.energy, m.clipped, total);
}
