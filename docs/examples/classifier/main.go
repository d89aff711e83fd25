// Classifier writes the data files that train.uir reads into the current folder, and prints the statements that
// declare them. With the default seed they are the files that are checked in.
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
)

const (
	points, classes, hidden = 128, 3, 16
	weights                 = 2*hidden + hidden + hidden*classes + classes
	defaultSeed             = 1
)

// dataFile is the contents of one f32 buffer.
type dataFile struct {
	name   string
	values []float32
}

// generate scatters points over a square. Those in a disc at its centre are class 0, and the others class 1 on the left
// and class 2 on the right, so no linear model tells them apart. Every value is exact, and so the same on any machine.
func generate(seed uint64) []dataFile {
	const unit, radius = 1024, 1300
	random := rand.New(rand.NewPCG(seed, 0))
	within := func(reach int) int { return random.IntN(2*reach+1) - reach }
	var coordinates, initial []float32
	oneHot := make([]float32, points*classes)
	for i := range points {
		x, y := within(2*unit), within(2*unit)
		coordinates = append(coordinates, float32(x)/unit, float32(y)/unit)
		switch {
		case x*x+y*y < radius*radius:
			oneHot[i*classes] = 1
		case x < 0:
			oneHot[i*classes+1] = 1
		default:
			oneHot[i*classes+2] = 1
		}
	}
	for range weights {
		initial = append(initial, float32(within(unit/2))/unit)
	}
	return []dataFile{{"points", coordinates}, {"labels", oneHot}, {"weights", initial}}
}

func (f dataFile) path() string { return f.name + ".bin" }

func (f dataFile) bytes() []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, f.values) // a []float32 always encodes
	return encoded
}

func (f dataFile) statement(slot int) string {
	return fmt.Sprintf("%%%s = buffer %d dtype=f32 slot=%d url=%s sha256=%x", f.name, len(f.values), slot, f.path(), sha256.Sum256(f.bytes()))
}

func main() {
	seed := flag.Uint64("seed", defaultSeed, "the seed of the points and the first weights")
	flag.Parse()
	for slot, file := range generate(*seed) {
		if err := os.WriteFile(file.path(), file.bytes(), 0o644); err != nil {
			log.Fatal(err)
		}
		fmt.Println(file.statement(slot))
	}
}
