import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startApp } from '../support/app.ts';

const BUDGET = 24_000;

const app = await startApp({ signedIn: false });
after(() => app[Symbol.asyncDispose]());

const { tools } = await (await app.client()).listTools();
const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
const cost = JSON.stringify(shown).length;

test('what a model is shown of /mcp fits its budget', () => {
  assert.ok(cost <= BUDGET, `The list takes ${cost} characters.`);
});

test('the list is the one that was reviewed (renew: npm test -- --test-update-snapshots test/conformance/tool-list.test.ts)', (t) => {
  const entries = shown.map(({ name, description, inputSchema: { properties = {}, ...rest } }) =>
    [
      `${name}: ${description}`,
      ...Object.entries(properties).map(([argument, schema]) => `  ${argument} ${JSON.stringify(schema)}`),
      `  ${JSON.stringify(rest)}`,
    ].join('\n'),
  );
  const text = [`${shown.length} tools, ${cost} characters`, ...entries].join('\n\n');
  t.assert.fileSnapshot(`${text}\n`, `${import.meta.dirname}/tool-list.snapshot`, { serializers: [String] });
});
