/**
 * Reads the same documents with the Go reader and with DOMParser, in turns.
 * The reader starts from bytes, and DOMParser from text that is already decoded.
 * @param {{Bytes: string, Text: string}[]} documents the bytes in base 64
 * @returns {Promise<{Reader: number[], DOMParser: number[]}>} the milliseconds of each pass
 */
globalThis.race = async (documents) => {
  const files = documents.map(({ Bytes }) => Uint8Array.from(atob(Bytes), (c) => c.charCodeAt(0)));
  const parser = new DOMParser();
  const time = (pass) => {
    const start = performance.now();
    pass();
    return performance.now() - start;
  };
  const times = { Reader: [], DOMParser: [] };
  for (let round = 0; round < 21; round++) {
    times.Reader.push(
      time(() => {
        for (const file of files) {
          const result = globalThis.readXML(file);
          if (typeof result === "string") throw new Error(result);
        }
      }),
    );
    times.DOMParser.push(
      time(() => {
        for (const { Text } of documents) parser.parseFromString(Text, "application/xml");
      }),
    );
    await new Promise((resolve) => setTimeout(resolve));
  }
  return times;
};
