import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { startApp } from '../support/app.ts';

const account = {
  'Work/Meetings': [
    { title: 'Kickoff', body: '<p>We decided to launch the ferry in March.</p>' },
    { title: 'Sketch', inkml: handwrite('terns') },
    { title: 'Log', body: `<p>${'entry '.repeat(20_000)}</p>` },
  ],
  'Home/Recipes': ['Soup'],
};

const app = await startApp({ account });
await app.sync();
after(() => app[Symbol.asyncDispose]());

const idOf = async (query: string) => (await app.call('search', { query })).results[0].id;

test('a whole question finds a page, which is fetched in the shape that ChatGPT cites', async () => {
  const client = await app.client('research');
  // Having listed them, the client checks each result against its tool's output schema.
  await client.listTools();
  const query = 'When did we decide to launch the ferry?';
  const { content, structuredContent } = await client.callTool({ name: 'search', arguments: { query } });
  const { id, webUrl: url, ...row } = await app.call('get_page_content', { pageId: 'Work/Meetings/Kickoff' });

  assert.deepEqual(structuredContent, { results: [{ id, title: 'Kickoff', url }] });
  assert.deepEqual(content, [{ type: 'text', text: JSON.stringify(structuredContent) }]);
  assert.match(url, /^https:/);
  assert.deepEqual((await client.callTool({ name: 'fetch', arguments: { id } })).structuredContent, {
    id,
    title: 'Kickoff',
    url,
    text: 'We decided to launch the ferry in March.',
    metadata: {
      notebook: 'Work',
      section: 'Meetings',
      created: row.createdDateTime,
      modified: row.lastModifiedDateTime,
      truncated: false,
    },
  });
});

test('an empty query finds nothing, and an unknown id is an error', async () => {
  assert.deepEqual(await app.call('search', { query: ' ' }), { results: [] });
  assert.deepEqual(await app.call('search', { query: 'zeppelin' }), { results: [] });
  await app.fails('fetch', { id: 'Work/Meetings/Nothing' });
});

test('the text says what it lacks, and holds the transcript of handwriting', async () => {
  const long = await app.call('fetch', { id: await idOf('Log') });
  assert.equal(long.metadata.truncated, true);
  assert.match(long.text, /\[Note: Only the first 100000 of \d+ characters are shown\.\]$/);

  const id = await idOf('Sketch');
  assert.match((await app.call('fetch', { id })).text, /has handwriting .* cannot show/);
  const { ink } = await app.call('get_page_content', { pageId: id, images: false });
  await app.call('save_transcript', { pageId: id, inkVersion: ink.version, text: 'terns nest here' });
  assert.match((await app.call('fetch', { id })).text, /\[A model's reading.*\]\nterns nest here/);
});

test('a search that is incomplete ends with a notice that cannot be cited', async () => {
  await using partial = await startApp({ account });
  await partial.call('configure_mirror', { notebookIds: ['Work'] });
  await partial.sync();

  const { results } = await partial.call('search', { query: 'soup' });

  assert.deepEqual(
    results.map(({ id, url }: Record<string, string>) => [id, url]),
    [['search-notice', '']],
  );
  assert.match(results[0].title, /incomplete.* 1 of 2 notebooks/);
  assert.match((await partial.call('fetch', { id: results[0].id })).text, /not a page/);
});
