// The server replaces this file with one that lists the page's files, under a hash of them all.
Object.assign(self, { pageFiles: { version: "", names: [] } });
