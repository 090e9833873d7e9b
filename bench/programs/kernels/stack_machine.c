// An interpreter that keeps its registers in a struct, and switches in a loop.
#include <stdio.h>

struct machine {
  int pc, sp, steps;
};
enum { PUSH, ADD, MUL, DUP, POP, LOOP, HALT };

int execute(struct machine *restrict m, const int *restrict code,
            int *restrict stack, int turns) {
  for (;;) {
    m->steps++;
    switch (code[m->pc++]) {
    case PUSH:
      stack[m->sp++] = code[m->pc++];
      break;
    case ADD:
      m->sp--;
      stack[m->sp - 1] = (stack[m->sp - 1] + stack[m->sp]) % 10007;
      break;
    case MUL:
      m->sp--;
      stack[m->sp - 1] = stack[m->sp - 1] * stack[m->sp] % 10007;
      break;
    case DUP:
      stack[m->sp] = stack[m->sp - 1];
      m->sp++;
      break;
    case POP:
      m->sp--;
      break;
    case LOOP:
      m->pc = --turns > 0 ? code[m->pc] : m->pc + 1;
      break;
    default:
      return stack[m->sp - 1];
    }
  }
}

int main(void) {
  static const int code[] = {PUSH, 3,   DUP, MUL,  PUSH, 7,
                             ADD,  DUP, POP, LOOP, 2,    HALT};
  int stack[8];
  struct machine m = {0, 0, 0};
  int result = execute(&m, code, stack, 3000);
  printf("%d %d\n", result, m.steps);
}
