import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { listConnections } from '../../src/oauth/connections.ts';
import { Copying } from '../../src/onenote/write/copying.ts';
import type { WriteParts } from '../../src/onenote/write/dependencies.ts';
import { Trash } from '../../src/user-data/trash.ts';
import { FORMAT } from '../../src/store/format.ts';
import { refusal, startOAuth, type OAuthApp } from '../oauth/flow.ts';
import { TestClock } from '../support/clock.ts';
import { needsFirestore } from '../support/stores.ts';
import { settingsFor, storesFolder } from './make-store.ts';
import { readJson, savableStore, storeKinds } from './saved-stores.ts';

const formats = readdirSync(storesFolder);

/** A release that indexes differently ignores the saved index, so each store is also opened without it. */
const variants = {
  'as it was left': () => true,
  'without its index': (name: string) => !/index-v\d+\.sqlite|\/snapshots\//.test(name),
};

test('a store of the current format has been saved', () => {
  assert.ok(formats.includes(`format-${FORMAT}`), 'Save one with: npm run record');
});

for (const format of formats) {
  for (const kind of storeKinds) {
    for (const [variant, keeps] of Object.entries(variants)) {
      test(
        `the ${kind} store of ${format} opens whole ${variant}`,
        kind === 'firestore' ? needsFirestore : {},
        async () => {
          const folder = join(storesFolder, format, kind);
          const facts = await readJson(folder, 'facts.json');
          await using store = await savableStore(kind);
          await store.load(folder, keeps);
          await using app = await startOAuth({
            store,
            clock: new TestClock(facts.now),
            env: settingsFor(kind),
          });
          // With OneNote down, every answer has to come from the store.
          app.microsoft.faults.fail('/onenote/', { status: 503, times: Infinity });

          await checkSignIn(app, facts);
          await checkConnections(app, facts.refreshTokens);
          await checkMirror(app);
          await checkInkVersion(app);
          await checkTrash(app);
          await checkPendingCopy(app, facts.copying);
          assert.deepEqual(
            app.logs.filter(({ event }) => event === 'bug'),
            [],
          );
        },
      );
    }
  }
}

/** The simulator that issued the saved refresh token is gone, so this one takes over its address and its token. */
async function checkSignIn(
  { app, microsoft }: OAuthApp,
  { microsoftHost: formerHost, scopes = ['Notes.ReadWrite'] }: { microsoftHost: string; scopes?: string[] },
) {
  const { documents, accountRoot } = app.store;
  const saved = (await documents.get(accountRoot))!;
  const cache = String(saved.cache).replaceAll(formerHost, new URL(microsoft.origin).host);
  await documents.set(accountRoot, { ...saved, cache });

  const { entra } = microsoft;
  const { owner } = entra;
  for (const scope of scopes) entra.issuer.consentOf(owner).add(scope);
  entra.intercept = ({ body }) => {
    const token = new URLSearchParams(body.toString()).get('refresh_token');
    if (token && cache.includes(token))
      return entra.issuer.issue({ user: owner, tenant: owner.tenantId, scopes, offline: true });
  };

  await app.signIn.keepAlive();
  const account = await app.signIn.account();
  assert.deepEqual([account.username, account.scopes], ['robin@contoso.example', scopes]);
  assert.ok(entra.grantOf(await app.signIn.accessToken('onenote')));
}

async function checkConnections(app: OAuthApp, tokens: { active: string; revoked: string }) {
  const connections = await listConnections(app.app.store, app.clock);
  assert.deepEqual(connections.map(({ status }) => status).toSorted(), ['active', 'revoked']);
  assert.deepEqual(await app.opens((await app.refresh(tokens.active)).access_token), ['/mcp']);
  assert.equal(refusal(await app.refresh(tokens.revoked)), '400 invalid_grant');
}

async function checkMirror({ call }: OAuthApp) {
  const listed = async (field: string, tool: string, args = {}) =>
    (await call(tool, args)).items.map((item: Record<string, unknown>) => item[field]);
  const found = (query: string) => listed('title', 'search_pages', { query });
  const read = (title: string) => call('get_page_content', { pageId: `Work/Projects/Meetings/${title}` });

  const { mirror } = await call('get_status');
  assert.deepEqual([mirror.sectionsPending, mirror.pagesPending], [0, 0], 'nothing is to be fetched again');
  assert.deepEqual(await listed('displayName', 'list_notebooks'), ['Archive', 'Private', 'Work']);
  assert.deepEqual(await listed('pagesMirrored', 'list_notebooks'), [true, false, true]);
  assert.deepEqual(await listed('pagesActive', 'list_notebooks'), [false, false, true]);
  const titles = await listed('title', 'list_recent_pages');
  assert.deepEqual(titles.toSorted(), ['Frozen memo', 'Kickoff', 'Log', 'Sketch', 'Wanderer']);
  assert.deepEqual(await listed('text', 'list_todos'), ['Order the bearing']);

  assert.deepEqual(await found('cafe'), ['Kickoff']);
  assert.deepEqual(await found('finale'), ['Log']);
  assert.deepEqual(await found('oak'), ['Sketch']);
  assert.match((await read('Kickoff')).content, /The café opens in May/);
  assert.match((await read('Log')).content, /entry entry/);
  const sketch = await read('Sketch');
  assert.equal(sketch.pictures.length, 1);
  assert.partialDeepStrictEqual(sketch.ink.transcript, { text: 'oak', outOfDate: false });
}

/** A client may still hold the `inkVersion` that the saved transcript was given under. */
async function checkInkVersion({ app, call }: OAuthApp) {
  const [saved] = await app.store.documents.list(`${app.store.accountRoot}/transcripts`);
  const pageId = 'Work/Projects/Meetings/Sketch';
  assert.equal((await call('list_recent_pages', { untranscribed: true })).count, 0);
  await call('save_transcript', { pageId, inkVersion: saved!.fields.inkVersion, text: 'elm' });
  const { ink } = await call('get_page_content', { pageId });
  assert.partialDeepStrictEqual(ink.transcript, { text: 'elm', outOfDate: false });
}

async function checkTrash({ app, clock }: OAuthApp) {
  const trash = new Trash(app.store, clock);
  const [entry, ...others] = await trash.list();
  assert.deepEqual([entry?.title, entry?.state, others], ['Scrap', 'deleted', []]);
  const { html, inkml, bytesOf } = await trash.open(entry!.id);
  assert.match(html, /Not needed/);
  assert.match(inkml!, /<inkml:trace /);
  assert.equal(Buffer.from(await bytesOf(entry!.resources[0]!)).toString(), 'Nails and glue');
}

async function checkPendingCopy({ app }: OAuthApp, { pageId, sectionId }: Record<string, string>) {
  const parts = { store: app.store } as WriteParts;
  const progress = await new Copying(
    parts,
    { root: 'me', id: pageId! },
    { root: 'me', id: sectionId! },
  ).recall();
  assert.partialDeepStrictEqual(progress, { title: 'Wanderer', copyId: null, operation: { root: 'me' } });
}
