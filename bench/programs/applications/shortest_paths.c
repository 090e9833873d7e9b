// Dijkstra's algorithm: linked lists, a binary heap in globals, and swaps
// through pointers.
#include <assert.h>
#include <limits.h>
#include <stdio.h>

enum { NODES = 600, EDGES = 6 * NODES };
struct edge {
  int to, length;
  struct edge *next;
};
struct entry {
  int distance, node;
};

static struct edge pool[EDGES], *first[NODES];
static struct entry heap[EDGES + 1];
static int edges, queued, distance[NODES];
static unsigned seed;
long comparisons;

static unsigned draw(unsigned below) {
  return (seed = seed * 1664525 + 1013904223) / 256 % below;
}

static void swap(struct entry *a, struct entry *b) {
  struct entry kept = *a;
  *a = *b;
  *b = kept;
}

static void push(int node) {
  assert(queued <= EDGES);
  heap[queued].distance = distance[node];
  heap[queued].node = node;
  for (int at = queued++;
       at && (comparisons++, heap[at].distance < heap[(at - 1) / 2].distance);
       at = (at - 1) / 2)
    swap(&heap[at], &heap[(at - 1) / 2]);
}

static struct entry pop(void) {
  struct entry top = heap[0];
  heap[0] = heap[--queued];
  for (int at = 0, child; (child = 2 * at + 1) < queued; at = child) {
    comparisons += 2;
    if (child + 1 < queued && heap[child + 1].distance < heap[child].distance)
      child++;
    if (heap[at].distance <= heap[child].distance)
      break;
    swap(&heap[at], &heap[child]);
  }
  return top;
}

void search(int source) {
  for (int i = 0; i < NODES; i++)
    distance[i] = INT_MAX;
  distance[source] = 0;
  push(source);
  while (queued) {
    struct entry near = pop();
    if (near.distance > distance[near.node])
      continue;
    for (struct edge *e = first[near.node]; e; e = e->next)
      if (distance[near.node] + e->length < distance[e->to]) {
        distance[e->to] = distance[near.node] + e->length;
        push(e->to);
      }
  }
}

int main(void) {
  seed = 1;
  for (int i = 0; i < NODES; i++)
    first[i] = NULL;
  for (edges = 0; edges < EDGES; edges++) {
    pool[edges].to = draw(NODES);
    pool[edges].length = 1 + draw(50);
    pool[edges].next = first[edges % NODES];
    first[edges % NODES] = &pool[edges];
  }
  search(0);
  search(7);
  printf("%d %d %ld\n", distance[1], distance[NODES - 1], comparisons);
}
