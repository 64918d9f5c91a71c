// Command maketable turns counties-10m.json, of the npm package us-atlas, into counties.tsv:
//
//	go run ./maketable < counties-10m.json > counties.tsv
package main

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
)

const header = `# Counties of the United States: FIPS code, name and rings. See counties.go.
# From the U.S. Census Bureau's cartographic boundaries of 2017 (public domain), as simplified in us-atlas 3.0.1:
# Copyright 2013-2019 Michael Bostock. Permission to use, copy, modify, and/or distribute this software for any purpose
# with or without fee is hereby granted, provided that the above copyright notice and this permission notice appear in all copies.
`

const stepsPerDegree = 200

// Valdez-Cordova was split in 2019. Its halves have no outline here, so a point in them is refused.
const splitUp = "02261"

var newer = []string{"02063\tChugach\t", "02066\tCopper River\t"}

type topology struct {
	Transform struct{ Scale, Translate [2]float64 }
	Arcs      [][][2]float64
	Objects   struct {
		Counties struct {
			Geometries []struct {
				ID, Type   string
				Arcs       json.RawMessage
				Properties struct{ Name string }
			}
		}
	}
}

func main() {
	var t topology
	check(json.NewDecoder(os.Stdin).Decode(&t))
	rows := newer
	for _, county := range t.Objects.Counties.Geometries {
		polygons := make([][][]int, 1)
		if county.Type == "Polygon" {
			check(json.Unmarshal(county.Arcs, &polygons[0]))
		} else {
			check(json.Unmarshal(county.Arcs, &polygons))
		}
		var rings []string
		for _, arcs := range slices.Concat(polygons...) {
			rings = append(rings, t.ring(arcs))
		}
		name := county.Properties.Name
		if county.ID[2:] >= "510" && !strings.HasSuffix(name, "City") {
			name += " city" // an independent one, which may have a county of its name around it
		}
		if county.ID != splitUp {
			rows = append(rows, county.ID+"\t"+name+"\t"+strings.Join(rings, " "))
		}
	}
	slices.Sort(rows)
	fmt.Println(header + strings.Join(rows, "\n"))
}

func (t *topology) ring(arcs []int) string {
	var packed []byte
	var last [2]int64
	for _, index := range arcs {
		for _, point := range t.arc(index) {
			if point != last {
				packed, last = binary.AppendVarint(binary.AppendVarint(packed, point[0]-last[0]), point[1]-last[1]), point
			}
		}
	}
	return base64.RawStdEncoding.EncodeToString(packed)
}

// arc returns latitudes and longitudes, in steps. TopoJSON complements the index of an arc that runs backward.
func (t *topology) arc(index int) (points [][2]int64) {
	var x, y float64
	for _, move := range t.Arcs[max(index, ^index)] {
		x, y = x+move[0], y+move[1]
		latitude, longitude := y*t.Transform.Scale[1]+t.Transform.Translate[1], x*t.Transform.Scale[0]+t.Transform.Translate[0]
		points = append(points, [2]int64{int64(math.Round(latitude * stepsPerDegree)), int64(math.Round(longitude * stepsPerDegree))})
	}
	if index < 0 {
		slices.Reverse(points)
	}
	return points
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
