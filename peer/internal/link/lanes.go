package link

import (
	"bytes"
	"errors"
)

// MaxFrame is the size of the largest frame.
const MaxFrame = 20 << 20

// chunkSize is the most that one message carries, after its header byte:
// the lane's number times two, plus one on a frame's last chunk.
const chunkSize = 16 << 10

// Frames travel in lanes, by size. Each lane keeps its order. The first lane, which takes no bulk,
// goes ahead of the others, which take turns chunk by chunk, so no frame waits
// for the whole of one that is much larger. A receiver assembles one frame a lane.
var lanes = [...]struct{ maxFrame, maxQueued int }{
	{chunkSize, 4 << 20},
	{256 << 10, 16 << 20},
	{2 << 20, 16 << 20},
	{MaxFrame, 2 * MaxFrame},
}

var errBadChunk = errors.New("a chunk that no peer would send")

// A splitter queues frames and hands them out as messages.
type splitter struct {
	queues [len(lanes)]struct {
		frames [][]byte
		bytes  int
	}
	turn int // the lane that sent the last bulk chunk
}

// push reports whether there was room for the frame.
func (s *splitter) push(frame []byte, bulk bool) bool {
	for i, lane := range lanes {
		if len(frame) > lane.maxFrame || bulk && i == 0 {
			continue
		}
		queue := &s.queues[i]
		if queue.bytes+len(frame) > lane.maxQueued {
			return false
		}
		queue.frames = append(queue.frames, frame)
		queue.bytes += len(frame)
		return true
	}
	return false
}

// next appends the next message to buffer, or returns nil. Unless bulk is set,
// it considers the first lane only.
func (s *splitter) next(buffer []byte, bulk bool) []byte {
	if len(s.queues[0].frames) > 0 {
		return s.cut(buffer, 0)
	}
	for i := 1; bulk && i < len(lanes); i++ {
		s.turn = s.turn%(len(lanes)-1) + 1
		if len(s.queues[s.turn].frames) > 0 {
			return s.cut(buffer, s.turn)
		}
	}
	return nil
}

func (s *splitter) cut(buffer []byte, lane int) []byte {
	queue := &s.queues[lane]
	chunk, header := queue.frames[0], byte(lane<<1)
	if len(chunk) > chunkSize {
		chunk, queue.frames[0] = chunk[:chunkSize], chunk[chunkSize:]
	} else {
		header |= 1
		queue.frames[0] = nil
		queue.frames = queue.frames[1:]
	}
	queue.bytes -= len(chunk)
	return append(append(buffer, header), chunk...)
}

// An assembler puts a splitter's messages together again.
type assembler struct{ chunks [len(lanes)][][]byte }

// add keeps message, and returns the frame that it completes, if any.
func (a *assembler) add(message []byte) ([]byte, error) {
	if len(message) == 0 || int(message[0]>>1) >= len(lanes) {
		return nil, errBadChunk
	}
	lane, last, chunk := message[0]>>1, message[0]&1 == 1, message[1:]
	held := a.chunks[lane]
	if len(held)*chunkSize+len(chunk) > lanes[lane].maxFrame || !last && len(chunk) != chunkSize {
		return nil, errBadChunk
	}
	if !last {
		a.chunks[lane] = append(held, chunk)
		return nil, nil
	}
	if len(held) == 0 {
		return chunk, nil
	}
	a.chunks[lane] = nil
	return bytes.Join(append(held, chunk), nil), nil
}
