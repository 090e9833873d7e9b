// How mistakes in declarations are reported.

#include "answers.h"

static struct fixture f;

static void each_mistake(void) {
  static const struct {
    const char *text, *place, *message, *hint;
  } rows[] = {
      {"// calc\nirdl.dialect @calc {\n  irdl.operation @neg {}\n}", "2:1",
       "this is MLIR", "--irdl"},
      {"func.func @f() {\n  return\n}", "1:1", "this is MLIR", "reads like"},
      {"my.a : puer", "1:8", "unknown clause 'puer'", "did you mean 'pure'?"},
      {"my.a : alloc", "1:8", "unknown clause", "did you mean 'allocate'?"},
      {"my.a : fence", "1:8", "unknown clause", "the nearest clause is"},
      {"my.a(a, b) : read a, b", "1:22", "unknown clause", "'read a, read b'"},
      {"my.a(mem) : read mme", "1:18", "unknown label or resource 'mme'",
       "did you mean 'mem'?"},
      {"my.a(source) : captures x", "1:25", "unknown label 'x'",
       "the nearest is 'source'"},
      {"resource global\nmy.a(p) : read p in globl", "2:21",
       "unknown resource 'globl'", "did you mean 'global'?"},
      {"my.a : sync devcie", "1:13", "unknown scope", "did you mean 'device'?"},
      {"my.a : sync block", "1:13", "unknown scope", "thread, subgroup"},
      {"my.a : sync device..subgroup", "1:13",
       "minimum scope 'device' is above the maximum 'subgroup'",
       "'sync subgroup..device'"},
      {"my.a : barrier thread..device", "1:22", "one scope", "sync MIN..MAX"},

      {"my.a : pure\nmy.a : pure", "2:1", "unreachable: line 1", "one line"},
      {"my.a : pure\nmy.a when .x : none", "2:1", "unreachable", "come last"},
      {"my.a when .x : pure\nmy.a when .x : none", "2:1", "unreachable", "up"},
      {"my.a when .x : pure\nmy.a when .x = 1 : none", "2:1", "unreachable",
       "up"},
      {"my.a when .x = 16 : pure\nmy.a when .x = 0x10 : none", "2:1",
       "unreachable", "up"},
      {"my.a when not .x : pure\nmy.a when .x = false : none", "2:1",
       "unreachable", "up"},
      {"my.a(p?) when p : pure\nmy.a(q?) when q is memref : none", "2:1",
       "unreachable", "up"},
      {"my.a when .x : pure\nmy.a when not .x : none\nmy.a : read", "3:1",
       "unreachable: lines 1 and 2", "up"},

      {"my.a(x) : pure, write x", "1:17", "'write' contradicts 'pure'",
       "no effects"},
      {"my.a : sync device, none", "1:21", "contradicts 'sync'", "no effects"},
      {"my.a : unknown, read", "1:17", "contradicts 'unknown'", "undescribed"},
      {"my.a : pure, unknown", "1:14", "contradicts 'pure'", "undescribed"},
      {"my.a(p, v) : load p[], store p[] = v", "1:24", "contradicts 'load'",
       "one exact access"},
      {"my.a : sync device, barrier device", "1:21", "contradicts", "keep one"},
      {"my.a when .x : pure\nmy.a : recursive", "1:1", "not 'recursive'",
       "add it here"},

      {"my.a(io) : read\nstate io", "1:6",
       "label 'io' is also a resource, defined on line 2", "rename"},
      {"resource x in y\nresource y in z\nresource z in x", "1:15",
       "a cycle of resources: x in y in z in x", "remove one 'in'"},
      {"state x in x", "1:12", "cycle of resources: x in x", "remove"},
      {"state x\nresource x", "2:10", "another way on line 1", "rename"},
      {"state x\nresource y in x", "2:15", "which is state", "'state y'"},
      {"state x\nmy.a(p) : read p in x", "2:21", "is state", "'resource'"},
      {"resource taken", "1:10", "already defined in this process", "rename"},
      {"resource x in nowhere", "1:15", "unknown resource", "define it"},
      {"state", "1:6", "expected the name of a resource", "'state NAME'"},
      {"resorce x", "1:1", "unknown statement", "did you mean 'resource'?"},

      {"my.a(x, x) : read", "1:9", "given twice", "its own label"},
      {"my.a(x: i32) : read", "1:7", "expected ',' or ')'", "no types"},
      {"my.a(%x) : read", "1:6", "expected a label", "no '%'"},
      {"my.a(x) read x", "1:9", "expected ':'", "reads like"},
      {"my.a :", "1:7", "expected a clause", "'pure'"},
      {"my.a : pure; my.b : pure", "1:12", "found ';'", "its own line"},
      {"// my.a : pure", "1:1", "found '/'", "starts with '#'"},
      {"\x1B[1mmy.a : pure", "1:1", "U+001B", "colour code"},
      {"my.a \xE2\x80\x93> r : pure", "1:6", "U+2013", "plain ASCII"},
      {"my.a \x96> r : pure", "1:6", "the byte 0x96", "as UTF-8"},
      {"my.a : caf\xE9", "1:8", "unknown clause 'caf\\E9'", "nearest"},
      {"my.a-b(p) : read p", "1:5", "expected ':'", "reads like"},
      {"add : pure", "1:1", "not the name of an op", "a dot"},
      {"my.a : read,\n  write", "2:3", "not the name", "several lines"},
      {"\"my.a : pure", "1:1", "does not end", "close it"},
      {"my.a(p) when p : pure", "1:14", "always present", "'p?'"},
      {"my.a when .k = fast : pure", "1:16", "expected a literal", "in quotes"},
      {"my.a when k = 1 : pure", "1:11", "unknown label", "'.k'"},
      {"my.a when .k = 99999999999999999999 : pure", "1:16", "not a number",
       "64 bits"},
      {"my.a when not .k = 1 : pure", "1:11", "'not' cannot", "later line"},
      {"my.a when .a or .b : pure", "1:14", "found 'or'", "a line for each"},
      {"my.a(p...) : load p[]", "1:19", "variadic", "'read'"},
      {"my.a(p) -> () : load p[]", "1:17", "one result", "'read p'"},
      {"my.a(p) : read p, ignore .x", "1:26", "needs a 'load'", "address"},
      {"my.a(p) -> r : view p of r", "1:21", "not a result", "RESULT of X"},
      {"my.a(p, q) -> r : view r of p, view r of q", "1:37", "a view already",
       "one base"},

      {"my.a : symbol_tabel", "1:8", "unknown clause", "'symbol_table'?"},
      {"my.a : readonly", "1:8", "unknown clause", "did you mean 'read'?"},
      {"my.a : none, \\", "1:14", "expected a clause", "several lines"},
      {"my.a : pure if .x", "1:13", "found 'if'", "'when CONDITION'"},
      {"my.a : native, read", "1:16", "contradicts 'native'", "to MLIR"},
      {"my.a : pure, traps", "1:14", "not speculatable", "remove one"},
      {"my.a : unknown, loop", "1:17", "contradicts", "undescribed"},
      {"my.a : unknown, computes 1", "1:17", "contradicts", "undescribed"},
      {"my.a : loop, call .f", "1:14", "contradicts 'loop'", "keep one"},
      {"my.a : jumps, exits loop", "1:15", "contradicts", "one way"},
      {"my.a : computes 1, computes 2", "1:20", "contradicts", "one thing"},
      {"my.a when .x : none\nmy.a : loop", "1:1", "not 'recursive'",
       "a loop or a branch implies"},

      {"my.a(x) : carries x", "1:11", "'carries' needs 'loop'", "add that"},
      {"my.a -> r : yields r", "1:13", "needs 'branch' or 'once'", "add that"},
      {"my.a : weak", "1:8", "needs 'function'", "add that"},
      {"my.a : private", "1:8", "needs 'function' or 'global'", "add that"},
      {"my.a : constant", "1:8", "needs 'global'", "add that"},
      {"my.a : returns", "1:8", "needs 'function' or 'call'", "add that"},
      {"my.a : nsw", "1:8", "needs 'computes'", "add that"},
      {"my.a : inbounds", "1:8", "needs a 'view'", "add that"},
      {"my.a(p) : overwrite p, wide", "1:24", "needs a 'load'", "add that"},
      {"my.a(x, y) : loop, carries x, carries y", "1:31", "given twice",
       "'x...'"},
      {"my.a(x, y) : dynamic x, dynamic y", "1:25", "given twice", "'x...'"},
      {"my.a : global, holds .a, holds .b", "1:26", "given twice", "keep one"},
      {"my.a : function, noalias .a, noalias .b", "1:30", "given twice",
       "keep one"},

      {"my.a(n) : loop from 0 until n", "1:23", "'to' or 'through'", "LOWER"},
      {"my.a(n) : loop from 0 to n", "1:27", "'by' and the step", "by STEP"},
      {"my.a(n) : loop from 0 to 2 * n by 1", "1:26", "a factor", "LOWER"},
      {"my.a(n) : loop from n to 0 by -1", "1:31", "does not lead",
       "'through'"},
      {"my.a(n) : loop from 0 to n by 0.5", "1:31", "not an integer", "as 4"},
      {"my.a(c?) : branch on c", "1:22", "cannot be a condition", "each form"},
      {"my.a -> (a, b) : once, yields a", "1:24", "all the results", "r..."},
      {"my.a : exits", "1:13", "'iteration', 'loop' or 'function'", "'break'"},
      {"my.a(c, x) : jumps [x] on c", "1:24", "two successors, not 1", "on"},
      {"my.a(x) : jumps [x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x]", "1:11",
       "more than 16", "leave the list out"},
      {"my.a : call", "1:12", "expected the callee", "'call .callee'"},
      {"my.a(x, y) : call .f(x, y)", "1:23", "expected ')'", ".callee(args)"},
      {"my.a : noalias .x", "1:8", "'function' before it", "'noalias r'"},
      {"my.a : holds .t", "1:8", "'global' before it", "'holds .type'"},
      {"my.a : global, holds .t[2]", "1:24", "one value", "remove the count"},
      {"my.a -> r : holds t", "1:19", "an attribute", "'holds .type'"},
      {"my.a(x) : computes div(x, x)", "1:20", "unknown operator", "add, sub"},
      {"my.a(x) : computes add(x)", "1:20", "takes 2 inputs", "add(a, b)"},
      {"my.a(x...) : computes sext(x)", "1:23", "one operand", "add(a, b)"},
      {"my.a -> () : computes 1", "1:14", "one result", "the signature"},

      {"my.a(p, o) : load p[] else o", "1:23", "'if' and the mask", "if mask"},
      {"my.a(p, k...) : load p[] if k", "1:29", "is variadic", "'k?'"},
      {"my.a(p) : load p[.map]", "1:22", "expected '('", ".map(idx)"},
      {"my.a(p, q) : copy p q", "1:21", "expected 'to'", "src to dst"},
      {"my.a -> r : view r of @g + 4", "1:26", "has no offset", "remove it"},
      {"my.a(p) -> r : view r of p +", "1:29", "or an integer", "p + 4 * i"},
      {"my.a(p) -> r : view r of p[r]", "1:28", "is a result", "p + 4 * i"},
      {"my.a(p...) -> r : view r of p", "1:29", "one base", "own label"},
      {"my.a -> r : window r of @g", "1:13", "on an operand", "at OFFSETS"},
      {"my.a(p) -> r : window r of p at 0", "1:34", "'size'", "size SIZES"},
      {"my.a : barrier device in shared", "1:26", "memory spaces", "quotes"},

      {"my.a(p) when p is i32 : pure", "1:19", "a kind of value", "integer"},
      {"my.a when .m is memref : pure", "1:17", "a kind of map", "identity"},
      {"my.a(p) when p is !ptr : pure", "1:19", "a dialect's type", "alias"},
      {"my.a(p) : sealed if p is !a.b<c<d>, kernel", "1:26", "does not end",
       "close each '<'"},
      {"my.a(p) when p has : pure", "1:20", "a word", "'p has volatile'"},
      {"my.a(p) when not p has v : pure", "1:14", "'not' cannot", "'has no'"},
      {"my.a(p) when p = x : pure", "1:18", "an integer", "such as 4"},
      {"my.a -> r when r = 1 : pure", "1:16", "is a result", "an operand"},
      {"my.a(p, q?) when p has v or q : pure", "1:29", "another test",
       "a line"},
      {"my.a when .x : pure\nmy.a(p) when .x : none", "2:1", "unreachable",
       "up"},
      {"my.a when .x : pure\nmy.a when .y and .x : none", "2:1", "unreachable",
       "up"},
      {"my.a(p...) : pure\nmy.a(p) : none", "2:1", "unreachable", "one line"},

      {"dialect my.a", "1:9", "the name of a dialect", "'dialect my'"},
      {"dialect my\ndialect my", "2:9", "a statement already", "one line"},
      {"dialect my : pure", "1:14", "'guard' or 'jump'", "'dialect my'"},
      {"dialect my : guard my.if", "1:25", "'with'", "with my.yield"},
      {"dialect my : jump my.a, jump my.b", "1:25", "given twice", "keep one"},
      {"type !my.t : plain", "1:6", "with no '!'", "'type my.name"},
      {"type my.t : pure", "1:13", "'plain' or 'token'", "'type my.name"},
      {"type my.t : plain\ntype my.t : token", "2:6", "another way on line 1",
       "keep one"},
      {"space #my.a", "1:6", "the name of an attribute", "no '#'"},
      {"tpye my.t : plain", "1:1", "unknown statement", "'type'?"},

      {"scf.for : loop", "1:1", "has a native model of Loop", "override"},
      {"arith.addi : pure", "1:1", "has a native model", "override"},
      {"arith.mulii : pure", "1:1", "has no op", "'arith.muli'"},
      {"arith.addi : terminator", "1:1", "defined in C++", "remove"},
      {"# \xC3\xA9\r\n\xC2\xA0my.\xC3\xA9\t: puer", "2:9", "unknown clause",
       "'pure'"},
  };
  fixture_open(&f, false);
  must_declare(&f, "state taken");
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    char place[64];
    (void)snprintf(place, sizeof place, "loc(\"t.opfx\":%s): ", rows[i].place);
    if (declare_bytes(&f, ref(rows[i].text)) || f.errors != 1)
      check_same(rows[i].text, f.log.data, "one error");
    CHECK_CONTAINS(f.log.data, place);
    CHECK_CONTAINS(f.log.data, rows[i].message);
    CHECK_CONTAINS(f.log.data, "\nhint: ");
    CHECK_CONTAINS(strstr(f.log.data, "\nhint: "), rows[i].hint);
  }
  CHECK_EQ(count_providers(f.context), 0);
  fixture_close(&f);
}

static void all_are_reported_in_order_and_nothing_is_applied(void) {
  fixture_open(&f, false);
  CHECK(!declare_bytes(&f, ref("state never_defined\n"
                               "my.fine : pure, terminator\n"
                               "my.a(p) : raed p, write pp\n"
                               "state s in s\n")));
  check_same("log", f.log.data,
             "loc(\"t.opfx\":3:11): unknown clause 'raed'\n"
             "my.a(p) : raed p, write pp\n"
             "          ^~~~\n"
             "hint: did you mean 'read'?\n"
             "loc(\"t.opfx\":3:25): unknown label or resource 'pp'\n"
             "my.a(p) : raed p, write pp\n"
             "                        ^~\n"
             "hint: did you mean 'p'?\n"
             "loc(\"t.opfx\":4:12): a cycle of resources: s in s\n"
             "state s in s\n"
             "           ^\n"
             "hint: a resource cannot be inside itself, so remove one 'in'\n");
  CHECK_EQ(count_providers(f.context), 0);
  CHECK_EQ(opfxTraitsGet(f.context, ref("my.fine")), 0);
  CHECK(!opfxResourceLookup(ref("never_defined")).ptr);
  CHECK(!mlirContextIsRegisteredOperation(f.context, ref("my.fine")));
  fixture_close(&f);
}

static void what_is_not_declarations(void) {
  enum { LIMIT = 64 << 20, LONG = 100000 };
  char *bytes = calloc(LIMIT + 1, 1);
  CHECK(bytes);
  fixture_open(&f, false);
  CHECK(!declare_bytes(&f, mlirStringRefCreate(bytes, LIMIT + 1)));
  CHECK_CONTAINS(f.log.data, "t.opfx is larger than 64 MiB");

  CHECK(!declare_bytes(&f, mlirStringRefCreate("ML\xEFR\x1B\0\1", 7)));
  CHECK_EQ(f.errors, 1);
  CHECK_CONTAINS(f.log.data, "not text");
  CHECK(!strchr(f.log.data, '\x1B'));

  memset(bytes, 'x', LONG);
  CHECK(!declare_bytes(&f, mlirStringRefCreate(bytes, LONG)));
  CHECK(f.log.length > 100 && f.log.length < 1000);

  for (size_t i = 1; i < LONG; i += 2)
    bytes[i] = '\n';
  CHECK(!declare_bytes(&f, mlirStringRefCreate(bytes, LONG)));
  CHECK_EQ(f.errors, 1001);

  CHECK(!declare_bytes(&f, mlirStringRefCreate(NULL, 1)));
  CHECK(declare_bytes(&f, mlirStringRefCreate(NULL, 0)));
  fixture_close(&f);
  free(bytes);
}

int main(void) {
  RUN(each_mistake);
  RUN(all_are_reported_in_order_and_nothing_is_applied);
  RUN(what_is_not_declarations);
  return 0;
}
