import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importsIn, readProjectFile } from './imports.ts';

test('a file that is found from a module is found from its chunk of the executable too', () => {
  const uses = [...new Set(importsIn('src').map(({ file }) => file))].flatMap((file) =>
    readProjectFile(file)
      .split(';')
      .filter((statement) => /import\.meta\.(?:url|dirname|filename)/.test(statement))
      .flatMap((statement) => /['`](\.\.?\/[^'`]*)/.exec(statement)?.[1] ?? [])
      .map((path) => ({ file, path })),
  );
  assert.ok(uses.length >= 4);
  for (const { file, path } of uses) {
    const fromChunk = new URL(path, 'file:///project/src/chunks/chunk.js');
    assert.equal(fromChunk.href, new URL(path, `file:///project/${file}`).href, file);
  }
});
