// Properties of declarations: however a text is saved it means the same, damage
// to it is refused whole, and so is running out of memory. Set OPFX_SEED to try
// other random texts.

#include "facts.h"

#include "support/memory.h"
#include "support/table.h"

static struct fixture f;
static uint64_t seed = 1, draws;

static size_t draw(size_t limit) {
  CHECK(limit);
  return (size_t)(hash_word(hash_word(0, seed), ++draws) % limit);
}
#define ONE_OF(array) ((array)[draw(sizeof(array) / sizeof *(array))])

/// With no dialects, as these tests open thousands.
static void open_bare(void) {
  f.context = mlirContextCreateWithThreading(false);
  mlirContextSetAllowUnregisteredDialects(f.context, true);
  mlirContextAttachDiagnosticHandler(f.context, record, &f, NULL);
  fixture_clear_log(&f);
}

static const char the_op[] =
    "\"my.op\"(%m, %i, %j) {k = 2, name = @g} : (!m, !i, !i) -> !m";

/// The answers for the op, or "refused".
static const char *meaning(MlirStringRef text) {
  open_bare();
  MlirModule module = parse_op(&f, the_op);
  bool applied = declare_bytes(&f, text);
  CHECK_EQ(applied, f.errors == 0);
  static struct chars result;
  result.length = 0;
  buffer_add(ref(answers(op_in(module))), &result);
  OpfxInterface iface;
  for (intptr_t i = 0; (iface = opfxInterfaceGetBuiltin(i)).ptr; i++) {
    const char *said =
        opfxInterfaceGetLayout(iface) ? facts(op_in(module), iface) : "";
    buffer_add(ref(*said == '{' ? said : ""), &result);
  }
  buffer_add(ref("."), &result);
  if (!applied) {
    check_same("a refused text", result.data, "unknown.");
    CHECK_EQ(count_providers(f.context), 0);
    CHECK_CONTAINS(f.log.data, "\nhint: ");
  }
  mlirModuleDestroy(module);
  fixture_close(&f);
  return applied ? result.data : "refused";
}

/// A valid text, with spaces between tokens and a `^` before each keyword.
static void invent(struct chars *out) {
  static const char *const signatures[] = {
      "( p , i... ) -> r", "( p , i , v? ) -> ( r )", "( p , ... , i ) -> r"};
  static const char *const conditions[] = {
      " ^when .k = 2",
      " ^when ^not .k",
      " ^when p ^is ^memref",
      " ^when .name",
      " ^when p ^has ^no a ^or b ^and .k",
      " ^when r ^is !my.t< ... > ^or ^memref"};
  static const char *const effects[] = {"^pure",
                                        "^none , ^convergent",
                                        "^read p ^in near , ^write dice",
                                        "^load p [ i ] , ^ignore .k",
                                        "^store p [ ] = p",
                                        "^free p , ^allocate r",
                                        "^sync ^subgroup .. ^device",
                                        "^copy p ^to p ^for p",
                                        "^none , ^call .name ( i )",
                                        "^read .name , ^barrier ^workgroup"};
  static const char *const more[] = {
      "",
      " , ^view r ^of p",
      " , ^captures i",
      " , ^isolated",
      " , ^view r ^of p + 4 * i ^elements",
      " , ^computes ^add ( 1 , .k ) , ^nsw ^if .k = 2",
      " , ^per_thread"};
  out->length = 0;
  buffer_add(ref("^resource near ^in far\n^resource far\n^state dice"), out);
  for (int line = (int)draw(2); line < 2; line++) {
    buffer_add(ref("\nmy.op "), out);
    buffer_add(ref(ONE_OF(signatures)), out);
    buffer_add(ref(line ? "" : ONE_OF(conditions)), out);
    buffer_add(ref(" : "), out);
    buffer_add(ref(ONE_OF(effects)), out);
    buffer_add(ref(ONE_OF(more)), out);
  }
  buffer_add(ref("\n"), out);
}

static void save_cleanly(const char *text, struct chars *out) {
  for (out->length = 0; *text; text++)
    if (*text != '^')
      buffer_add(mlirStringRefCreate(text, 1), out);
}

static void save_carelessly(const char *text, struct chars *out) {
  static const char *const spaces[] = {" ", "\t", "  ", "\xC2\xA0",
                                       "\xE2\x80\xAF"};
  static const char *const endings[] = {"", ",", ";", " ; ",
                                        " # caf\xC3\xA9 \xE6\x97\xA5: \""};
  static const char *const breaks[] = {"\n", "\r\n", "\r", "\n\n \t"};
  static const char *const names[] = {"my.op", "\"my.op\"", "'my.op'",
                                      "\xE2\x80\x9Cmy.op\xE2\x80\x9D"};
  bool in_keyword = false;
  out->length = 0;
  buffer_add(ref(draw(2) ? "\xEF\xBB\xBF" : ""), out);
  for (; *text; text++) {
    char c = *text;
    in_keyword = c == '^' || (in_keyword && c >= 'a' && c <= 'z');
    if (c == ' ') {
      buffer_add(ref(ONE_OF(spaces)), out);
    } else if (c == '\n') {
      buffer_add(ref(ONE_OF(endings)), out);
      buffer_add(ref(text[1] || draw(2) ? ONE_OF(breaks) : ""), out);
    } else if (!strncmp(text, "my.op", 5)) {
      buffer_add(ref(ONE_OF(names)), out);
      text += 4;
    } else if (c != '^') {
      c = (char)(in_keyword && draw(2) ? c - 'a' + 'A' : c);
      buffer_add(mlirStringRefCreate(&c, 1), out);
    }
  }
}

/// To UTF-16 with a byte-order mark, from characters of up to three bytes.
static void widen(const struct chars *in, bool big_endian, struct chars *out) {
  out->length = 0;
  buffer_add(ref(big_endian ? "\xFE\xFF" : "\xFF\xFE"), out);
  for (const unsigned char *at = (const void *)in->data; *at;) {
    int more = (*at >= 0xC0) + (*at >= 0xE0);
    uint32_t c = *at++ & (more ? 0x3Fu >> more : 0x7Fu);
    while (more--)
      c = c << 6 | (*at++ & 0x3Fu);
    for (size_t i = 0; i < 2; i++)
      out->data[out->length++] = (char)(c >> 8 * (big_endian ? 1 - i : i));
  }
}

static MlirStringRef contents(const struct chars *buffer) {
  return mlirStringRefCreate(buffer->data, buffer->length);
}

static struct chars model, clean, careless, wide;

static void saving_does_not_change_the_meaning(void) {
  for (int round = 0; round < 200; round++) {
    char wanted[512];
    invent(&model);
    save_cleanly(model.data, &clean);
    (void)snprintf(wanted, sizeof wanted, "%.500s", meaning(contents(&clean)));
    check_same(clean.data, f.log.data, "");
    CHECK(!strstr(wanted, "unknown"));
    save_carelessly(model.data, &careless);
    check_same(careless.data, meaning(contents(&careless)), wanted);
    widen(&careless, draw(2), &wide);
    check_same(careless.data, meaning(contents(&wide)), wanted);
  }
}

static void damage_is_applied_whole_or_not_at_all(void) {
  static const char bytes[] = "()[],:;.?=@#\"'\\ \n\r\0\xC3\xFF->a0";
  int refused = 0;
  for (int round = 0; round < 600; round++) {
    invent(&model);
    save_carelessly(model.data, &careless);
    for (size_t hits = 1 + draw(2); hits; hits--)
      careless.data[draw(careless.length)] = ONE_OF(bytes);
    refused += !strcmp(meaning(contents(&careless)), "refused");
  }
  CHECK(refused > 100 && refused < 600);
}

static const char everything[] =
    "resource inner in outer\nresource outer\nstate log\n"
    "my.op(p, i...) -> r when .k = \"x\" : read @a::@b, write log\n"
    "dialect my : guard my.if with my.yield, jump my.br\n"
    "type my.t : plain\nspace my.space\n"
    "my.for(a, b, s...) : loop from a to .map(b) by 1, carries s, finite if a "
    "is !my.t<...> or integer and .k has no x or y\n"
    "my.br(c, x) : jumps [x, x] on c\n"
    "my.at(p, i) -> r : view r of p + 4 * i, computes add(i, 1), holds .t[i]\n"
    "my.op(p, i...) -> r when not .k : unknown\n"
    "my.op(p, i...) -> r : load p[i] in inner, ignore .a .b .c .d .e,"
    " view r of .name, captures p, convergent, graph\n";
static const char its_answers[] =
    "read o0 in inner, load o0[o1 o2] .a .b .c .d .e, view r0 @g, captures o0, "
    "convergent";

/// `outcome` is what `text` leaves the op as when memory suffices.
static void fail_each_allocation(MlirStringRef text, const char *outcome) {
  long nth = 1;
  for (bool failed = true; failed; nth++) {
    open_bare();
    MlirModule module = parse_op(&f, the_op);
    must_declare(&f, "my.op : free");
    mem_fail_nth(nth);
    bool applied = declare_bytes(&f, text);
    failed = !mem_failure_pending();
    mem_fail_nth(0);
    CHECK_EQ(applied, f.errors == 0);
    if (failed && !applied)
      CHECK_CONTAINS(f.log.data, "out of memory");
    check_same("after a failure", answers(op_in(module)),
               applied || !failed ? outcome : "free");
    mlirModuleDestroy(module);
    fixture_close(&f);
  }
  CHECK(nth > 10);
}

static void memory_may_run_out(void) {
  clean.length = 0;
  buffer_add(ref(everything), &clean);
  widen(&clean, false, &wide);
  fail_each_allocation(contents(&wide), its_answers);
  fail_each_allocation(ref("state a in a\nmy.op : puer\nmy.op(p) : read q"),
                       "free");
}

static void ignore_effects(intptr_t count, MlirMemoryEffectInstance *effects,
                           void *total) {
  (void)effects;
  *(intptr_t *)total += count;
}

static void answering_allocates_nothing(void) {
  open_bare();
  MlirModule module = parse_op(&f, the_op);
  must_declare(&f, everything);
  intptr_t total = 0;
  mem_fail_nth(1);
  opfxMemoryEffectsQuery(op_in(module), ignore_effects, &total);
  check_same("answers", answers(op_in(module)), its_answers);
  CHECK(mem_failure_pending());
  mem_fail_nth(0);
  CHECK_EQ(total, 1);
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void memory_may_run_out_while_loading(void) {
  for (long nth = 1, failed = true; failed; nth++) {
    open_bare();
    mem_fail_nth(nth);
    bool applied = mlirLogicalResultIsSuccess(
        opfxLoad(f.context, ref("tests/cases/my.opfx")));
    failed = !mem_failure_pending();
    mem_fail_nth(0);
    CHECK(applied || (failed && strstr(f.log.data, "out of memory")));
    CHECK_EQ(count_providers(f.context) > 0, applied);
    fixture_close(&f);
  }
}

int main(void) {
  const char *chosen = getenv("OPFX_SEED");
  if (chosen)
    seed = strtoull(chosen, NULL, 10);
  printf("seed %llu\n", (unsigned long long)seed);
  RUN(memory_may_run_out);
  RUN(memory_may_run_out_while_loading);
  RUN(answering_allocates_nothing);
  RUN(saving_does_not_change_the_meaning);
  RUN(damage_is_applied_whole_or_not_at_all);
  return 0;
}
