/**
 * Matches the documents again and again.
 * @param {string[]} documents in base 64
 * @returns {{Counts: number[], Milliseconds: number}} the matches of each, and the median time of a pass
 */
globalThis.passes = (documents) => {
  const files = documents.map((text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)));
  const times = [];
  let counts = [];
  while (times.length < 41) {
    const start = performance.now();
    counts = files.map((file) => globalThis.countMatches(file));
    times.push(performance.now() - start);
  }
  return { Counts: counts, Milliseconds: times.sort((a, b) => a - b)[20] };
};
