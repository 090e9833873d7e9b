// How mistakes in declarations are reported.

#include "answers.h"

static struct fixture f;

static void each_mistake(void) {
  static const struct {
    const char *text, *place, *message, *hint;
  } rows[] = {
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
