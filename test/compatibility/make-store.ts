import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { revokeConnection, listConnections } from '../../src/oauth/connections.ts';
import { startOAuth, type OAuthApp } from '../oauth/flow.ts';
import { savableStore, writeJson, type StoreKind } from './saved-stores.ts';

export const storesFolder = fileURLToPath(new URL('../fixtures/compatibility/stores', import.meta.url));

/** Tokens name the server's address, so it stays the same. The local store generates and keeps its own key. */
export const settingsFor = (kind: StoreKind): Record<string, string> => ({
  MCP_PUBLIC_URL: 'https://notes.example.com',
  ...(kind === 'local' && { MCP_TOKEN_SIGNING_KEY: '' }),
});

const account = {
  'Work/Projects/Meetings': [
    { title: 'Kickoff', body: '<p>The café opens in May.</p><p data-tag="to-do">Order the bearing</p>' },
    { title: 'Sketch', inkml: handwrite('oak'), recognisedWords: 'oaken' },
    // Too large for a document, so it becomes a blob.
    { title: 'Log', body: `<p>${'entry '.repeat(35_000)}finale</p>` },
    {
      title: 'Scrap',
      body: '<p>Not needed.</p><object data="name:list" data-attachment="list.txt" />',
      inkml: handwrite('elm'),
      resources: { list: { mimeType: 'text/plain', bytes: Buffer.from('Nails and glue') } },
    },
    'Wanderer',
  ],
  'Work/Done': [],
  'Archive/Old': ['Frozen memo'],
  'Private/Diary': ['Not mirrored'],
};

/** Uses the product as a person would, and saves the store that results, with what a test cannot know of it. */
export async function makeStore(kind: StoreKind, folder: string) {
  await using store = await savableStore(kind);
  let facts;
  {
    await using app = await startOAuth({ account, store, env: settingsFor(kind) });
    facts = await use(app);
  }
  await rm(folder, { recursive: true, force: true });
  await store.save(folder);
  await writeJson(folder, 'facts.json', facts);
}

async function use(app: OAuthApp) {
  const { microsoft, clock } = app;
  const { store, signIn } = app.app;
  await signInAsSimulatedUser(signIn, { sectionFiles: true });

  const revoked = await app.connect();
  await revokeConnection(store, clock, (await listConnections(store, clock))[0]!.id);
  const active = await app.connect();

  await app.call('configure_mirror', { notebookIds: ['Work', 'Archive'], activeNotebookIds: ['Work'] });
  const pageId = 'Work/Projects/Meetings/Sketch';
  const { ink } = await app.call('get_page_content', { pageId });
  await app.call('save_transcript', { pageId, inkVersion: ink.version, text: 'oak' });
  await app.call('delete_page', { pageId: 'Work/Projects/Meetings/Scrap', expectedTitle: 'Scrap' });

  microsoft.account.quirks.copies = 'stall';
  const copying = {
    pageId: microsoft.account.page('Work/Projects/Meetings/Wanderer').id,
    sectionId: microsoft.account.section('Work/Done').id,
  };
  assert.match(await app.fails('move_page', { ...copying, keepOriginal: true }), /still copying/);

  clock.advance({ hours: 1 });
  assert.equal((await app.sync()).done, true);
  return {
    now: clock.now(),
    scopes: (await signIn.account()).scopes,
    microsoftHost: new URL(microsoft.origin).host,
    refreshTokens: { active: active.refresh_token, revoked: revoked.refresh_token },
    copying,
  };
}
