// This command describes three ops, one of them from a goroutine, then optimises
// and prints the file that it is given.
//
//	CGO_CFLAGS=$(opfx config --cflags) CGO_LDFLAGS=$(opfx config --libs) go run . ../client.mlir
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"example.com/opfxclient/opfx"
)

// onBuffer is an op that does one thing to its first operand.
type onBuffer opfx.Kind

func (k onBuffer) effects() ([]opfx.Effect, error) {
	return []opfx.Effect{{Kind: opfx.Kind(k), Target: opfx.Operand(0)}}, nil
}

func (k onBuffer) Effects(opfx.Operation) ([]opfx.Effect, error)        { return k.effects() }
func (k onBuffer) Request(opfx.Operation) func() ([]opfx.Effect, error) { return k.effects }

type pure struct{}

func (pure) Effects(opfx.Operation) ([]opfx.Effect, error) { return nil, nil }

func (pure) Speculatability(opfx.Operation) (opfx.Speculatability, error) {
	return opfx.Speculatable, nil
}

func run() error {
	if len(os.Args) != 2 {
		return errors.New("give an MLIR file")
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		return err
	}
	context := opfx.NewContext()
	defer context.Close()
	for _, err := range []error{
		context.AttachDeferredEffects("my.peek", onBuffer(opfx.Read)),
		context.AttachEffects("my.poke", onBuffer(opfx.Write)),
		context.AttachEffects("my.add", pure{}),
		context.AttachSpeculatability("my.add", pure{}),
	} {
		if err != nil {
			return err
		}
	}
	module, err := context.Parse(string(text))
	if err != nil {
		return err
	}
	defer module.Close()
	if err := module.Run("builtin.module(func.func(cse),opfx-optimize)"); err != nil {
		return err
	}
	fmt.Print(module)
	return nil
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
