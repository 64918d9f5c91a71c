/**
 * Matches the documents again and again. Like the peer's, they are in the program's memory beforehand.
 * @param {string[]} documents in base 64
 * @returns {{Counts: number[], Milliseconds: number}} the matches of each, and the mean time of a pass, garbage collection included
 */
globalThis.passes = (documents) => {
  for (const text of documents) globalThis.addDocument(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)));
  const repeat = (milliseconds) => {
    const start = performance.now();
    let passes = 0;
    for (; performance.now() - start < milliseconds; passes++) globalThis.countMatches();
    return (performance.now() - start) / passes;
  };
  repeat(500); // while the browser compiles
  return { Milliseconds: repeat(2000), Counts: globalThis.countMatches() };
};
