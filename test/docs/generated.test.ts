import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { generatedDocs } from '../../scripts/generate-docs.ts';
import { endpointNames } from '../../src/mcp/endpoint.ts';
import { startApp } from '../support/app.ts';

const pages = await generatedDocs();

for (const { path, file, text } of pages) {
  test(`${path} is what its sources give`, async () => {
    assert.ok((await readFile(file, 'utf8')) === text, `${path} is stale. Renew it with: npm run docs`);
  });
}

test('the reference has every tool and argument that a client is shown, and no dead link', async () => {
  const { text } = pages.find(({ path }) => path === 'docs/tools.md')!;
  const entries = new Map(
    text.split(/^### /m).map((entry) => [entry.split('\n', 1)[0]!.toLowerCase().replaceAll(' ', '-'), entry]),
  );

  await using app = await startApp({ signedIn: false });
  for (const endpoint of endpointNames) {
    const { tools } = await (await app.client(endpoint)).listTools();
    for (const { name, inputSchema } of tools) {
      const [described] = entries.get(name)?.split('**Result') ?? assert.fail(`${name} is missing`);
      for (const argument of Object.keys(inputSchema.properties ?? {})) {
        assert.ok(described!.includes(`\`${argument}\``), `${name} lacks ${argument}`);
      }
    }
  }
  for (const [, anchor] of text.matchAll(/\]\(#(.+?)\)/g)) assert.ok(entries.has(anchor!), anchor);
});
