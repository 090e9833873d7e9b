package opfx

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	cse      = "builtin.module(func.func(cse))"
	licm     = "builtin.module(func.func(loop-invariant-code-motion))"
	optimize = "builtin.module(opfx-optimize)"
)

// fake is a provider of every kind, which counts what happens to it.
type fake struct {
	work             func() ([]Effect, error)
	requests, closes atomic.Int32
}

func (f *fake) Effects(Operation) ([]Effect, error) { return f.work() }
func (f *fake) Close()                              { f.closes.Add(1) }

func (f *fake) Speculatability(Operation) (Speculatability, error) {
	_, err := f.work()
	return Speculatable, err
}

func (f *fake) Request(Operation) func() ([]Effect, error) {
	f.requests.Add(1)
	return f.work
}

func giving(effects ...Effect) *fake {
	return &fake{work: func() ([]Effect, error) { return effects, nil }}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}

func wantCloses(t *testing.T, want int32, providers ...*fake) {
	t.Helper()
	for i, p := range providers {
		if got := p.closes.Load(); got != want {
			t.Fatalf("provider %d was closed %d times, want %d", i, got, want)
		}
	}
}

// wantOutline checks the order of the ops in both functions.
func wantOutline(t *testing.T, m *Module, want string) {
	t.Helper()
	ops := regexp.MustCompile("peek|poke|add|for").FindAllString(m.String(), -1)
	if strings.Join(ops, " ") != want+" "+want {
		t.Fatalf("want %q in each function of\n%s", want, m)
	}
}

func open(t *testing.T, file string) (*Context, *Module) {
	text, err := os.ReadFile("../../" + file)
	must(t, err)
	c := NewContext()
	t.Cleanup(c.Close)
	m, err := c.Parse(string(text))
	must(t, err)
	t.Cleanup(m.Close)
	return c, m
}

func TestPassesObeyProvidersWhichAreThenClosedOnce(t *testing.T) {
	c, m := open(t, "client.mlir")
	peek, poke := giving(Effect{Read, Operand(0)}), giving(Effect{Write, Operand(0)})
	add, safe := giving(), giving()
	must(t, c.AttachEffects("my.peek", peek))
	must(t, c.AttachEffects("my.poke", poke))
	must(t, c.AttachEffects("my.add", add))
	must(t, m.Run(cse))
	wantOutline(t, m, "peek for add poke peek")
	must(t, m.Run(licm))
	wantOutline(t, m, "peek for add poke peek")
	must(t, c.AttachSpeculatability("my.add", safe))
	must(t, m.Run(licm))
	wantOutline(t, m, "peek add for poke peek")
	must(t, m.Run(optimize))
	wantOutline(t, m, "peek add for poke peek")

	wantCloses(t, 0, peek, poke, add, safe)
	m.Close()
	c.Close()
	wantCloses(t, 1, peek, poke, add, safe)
}

// branchOn is the position of a condition.
type branchOn int

func (b branchOn) Branch(Operation) (Branch, error) {
	return Branch{HasCondition: true, Condition: int(b)}, nil
}

func TestAReadIsReusedInsideABranch(t *testing.T) {
	c, m := open(t, "branch.mlir")
	must(t, c.AttachEffects("my.peek", giving(Effect{Read, Operand(0)})))
	must(t, m.Run(optimize))
	wantOutline(t, m, "peek peek poke")
	must(t, c.AttachBranch("my.if", branchOn(1)))
	wantError(t, m.Run(optimize), "no operand of type i1")
	must(t, c.AttachBranch("my.if", branchOn(0)))
	must(t, m.Run(optimize))
	wantOutline(t, m, "peek poke")
}

func TestReplacingClosesAndRefusalDoesNot(t *testing.T) {
	c, _ := open(t, "client.mlir")
	old, refused := giving(), giving()
	must(t, c.AttachEffects("my.add", old))
	must(t, c.AttachEffects("my.add", giving()))
	wantCloses(t, 1, old)
	wantError(t, c.AttachEffects("arith.addi", refused), "native model")
	wantCloses(t, 0, refused)
}

func TestDeferredAnswersComeFromGoroutines(t *testing.T) {
	c, m := open(t, "client.mlir")
	// The two signatures can only be answered together, so neither request may wait.
	meet := make(chan struct{})
	peek := &fake{work: func() ([]Effect, error) {
		select {
		case meet <- struct{}{}:
		case <-meet:
		}
		return []Effect{{Read, Operand(0)}}, nil
	}}
	must(t, c.AttachDeferredEffects("my.peek", peek))
	must(t, m.Run(optimize))
	must(t, m.Run(cse))
	wantOutline(t, m, "peek for add poke peek")
	if got := peek.requests.Load(); got != 2 {
		t.Fatalf("got %d requests, want one for each of two signatures", got)
	}
	m.Close()
	c.Close()
	wantCloses(t, 1, peek)
}

func TestFailureIsUnknown(t *testing.T) {
	c, m := open(t, "client.mlir")
	attachers := []func(*fake) error{
		func(p *fake) error { return c.AttachEffects("my.poke", p) },
		func(p *fake) error { return c.AttachDeferredEffects("my.poke", p) },
	}
	for _, attach := range attachers {
		for message, work := range map[string]func() ([]Effect, error){
			"no table":         func() ([]Effect, error) { return nil, errors.New("no table") },
			"panicked: lost":   func() ([]Effect, error) { panic("lost") },
			"17":               giving(Effect{Read, Operand(17)}).work,
			"'my.poke' failed": giving(Effect{}).work,
		} {
			must(t, attach(&fake{work: work}))
			wantError(t, m.Run(cse), message)
		}
		must(t, attach(&fake{work: func() ([]Effect, error) { return nil, ErrUnknown }}))
		must(t, m.Run(optimize))
	}
	must(t, c.AttachEffects("my.add", giving()))
	must(t, c.AttachSpeculatability("my.add", &fake{work: func() ([]Effect, error) { panic("lost") }}))
	wantError(t, m.Run(optimize), "panicked: lost")
	wantOutline(t, m, "peek peek for add poke peek")
}
