import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { endpointNames } from '../../src/mcp/endpoint.ts';
import { startApp } from '../support/app.ts';

const app = await startApp({ signedIn: false });
after(() => app[Symbol.asyncDispose]());

const writers = [
  'append_to_page',
  'append_to_page_by_name',
  'create_container',
  'create_page',
  'create_page_by_name',
  'delete_page',
  'edit_page',
  'move_page',
  'move_pages',
  'set_todo',
  'undo_change',
  'update_page_title',
];

for (const endpoint of endpointNames) {
  describe(`the ${endpoint} endpoint`, async () => {
    const client = await app.client(endpoint);
    const { tools } = await client.listTools();
    const names = tools.map(({ name }) => name);

    test('stays within what clients accept', () => {
      // A conformance check calls the first tool with no arguments.
      assert.equal(tools[0]?.annotations?.readOnlyHint, true);
      assert.ok(Buffer.byteLength(client.getInstructions()!) <= 2048);
      for (const { name, title, description, inputSchema, outputSchema } of tools) {
        const schema = JSON.stringify(inputSchema);
        assert.match(name, /^[\w-]{1,40}$/);
        assert.ok(title && description && Buffer.byteLength(description) <= 2048, name);
        assert.ok(Buffer.byteLength(schema) <= 16_384, name);
        assert.doesNotMatch(schema, /"\$(ref|schema|defs)"/, name);
        assert.deepEqual(
          Object.keys(inputSchema).filter((key) => key.endsWith('Of')),
          [],
          name,
        );
        assert.equal(outputSchema !== undefined, endpoint === 'research', name);
      }
    });

    test('has instructions that name only its own tools', () => {
      const mentioned = client.getInstructions()!.match(/\b[a-z]+_\w+/g) ?? [];
      assert.deepEqual(
        mentioned.filter((name) => !names.includes(name)),
        [],
      );
    });

    if (endpoint === 'main') return;

    test('can only read', async () => {
      assert.deepEqual(
        names.filter((name) => !name.startsWith(`${endpoint}__`)),
        endpoint === 'research' ? ['search', 'fetch'] : ['connect_account'],
      );
      assert.equal(names.length, { onenote: 10, sharepoint: 20, research: 2 }[endpoint]);
      for (const { annotations } of tools) {
        assert.deepEqual(annotations, { readOnlyHint: true, destructiveHint: false, openWorldHint: false });
      }
      await assert.rejects(client.callTool({ name: 'delete_page', arguments: {} }), { code: -32602 });
    });
  });
}

test('MCP_READ_ONLY removes the tools that change OneNote, and no others', async () => {
  await using readOnly = await startApp({ signedIn: false, env: { MCP_READ_ONLY: 'true' } });
  const client = await readOnly.client();
  const left = (await client.listTools()).tools.map(({ name }) => name);
  const all = (await (await app.client()).listTools()).tools.map(({ name }) => name);

  assert.deepEqual(all.filter((name) => !left.includes(name)).toSorted(), writers);
  await assert.rejects(client.callTool({ name: 'create_page', arguments: {} }), { code: -32602 });
});
