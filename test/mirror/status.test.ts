import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PageIds } from '../../src/mirror/page-ids.ts';
import { EVERY_NOTEBOOK } from '../../src/mirror/selection.ts';
import { SyncStatus } from '../../src/mirror/status/sync-status.ts';
import { MirrorState } from '../../src/mirror/storage/state.ts';
import * as fc from '../support/fast-check.ts';

const STAMP = Date.parse('2026-01-01T00:00:00Z');
const dates = { createdDateTime: null, lastModifiedDateTime: new Date(STAMP).toISOString() };
const SECTIONS = { first: ['a', 'b', 'c'], second: ['d'] };

const tree = {
  notebooks: [{ root: 'me', id: 'notebook', displayName: 'Notebook', ...dates }],
  groups: [],
  sections: Object.keys(SECTIONS).map((id) => ({
    root: 'me',
    id,
    displayName: id,
    notebookId: 'notebook',
    ...dates,
  })),
  unreadIds: [],
};

const pageId = fc.constantFrom(...Object.values(SECTIONS).flat());
const hash = fc.constantFrom('old', 'new');
const stamp = fc.constantFrom(STAMP, STAMP - 1000);
const dirtyFlags = fc.array(
  fc.record({ id: fc.constant('write'), settlesAt: stamp, readSince: fc.boolean() }),
  { maxLength: 1 },
);
const copy = fc.record({
  hash,
  stamp,
  sectionStamp: stamp,
  recheckAt: fc.option(stamp),
  changedAt: fc.constant(0),
});

const change = fc.oneof(
  fc.record({ kind: fc.constant('content'), id: pageId, value: fc.option(hash) }),
  fc.record({
    kind: fc.constant('page'),
    id: pageId,
    value: fc.option(fc.record({ copy: fc.option(copy), dirtyFlags })),
  }),
  fc.constantFrom(...Object.entries(SECTIONS)).chain(([id, pages]) =>
    fc.record({
      kind: fc.constant('section'),
      id: fc.constant(id),
      value: fc.record({
        listing: fc.record({ stamp }),
        pages: fc.subarray(pages.map((page) => ({ id: page, ...dates }))),
        dirtyFlags,
      }),
    }),
  ),
);

const searchable = ({ pages }: SyncStatus) => new Map([...pages].map(([id, page]) => [id, page.searchable]));

test('a status that is kept up change by change equals one that is worked out anew', () => {
  fc.assert(
    fc.property(fc.array(fc.array(change, { maxLength: 3 }), { maxLength: 40, size: 'max' }), (commits) => {
      const state = new MirrorState({ epoch: 'one', revision: 1 }, [
        { kind: 'tree', id: 'me', revision: 1, value: tree },
      ]);
      const kept = SyncStatus.of(state, EVERY_NOTEBOOK, undefined);
      for (const changes of commits) {
        const former = { version: kept.pagesVersion, searchable: searchable(kept) };
        for (const each of changes) state.put({ ...each, revision: ++state.revision });
        assert.equal(SyncStatus.of(state, EVERY_NOTEBOOK, kept), kept);

        const anew = SyncStatus.of(state, EVERY_NOTEBOOK, undefined);
        for (const part of ['sections', 'unsettledSections', 'pages'])
          assert.deepEqual(kept[part], anew[part]);
        if (kept.pagesVersion === former.version) assert.deepEqual(searchable(kept), former.searchable);
      }
    }),
  );
});

test('a section is worked out once when several of its pages change together', () => {
  const manifest = { listing: null, pages: SECTIONS.first.map((id) => ({ id, ...dates })), dirtyFlags: [] };
  const state = new MirrorState({ epoch: 'one', revision: 2 }, [
    { kind: 'tree', id: 'me', revision: 1, value: tree },
    { kind: 'section', id: 'first', revision: 2, value: manifest },
  ]);
  const status = SyncStatus.of(state, EVERY_NOTEBOOK, undefined);
  const { updates } = status;
  for (const id of SECTIONS.first)
    state.put({ kind: 'content', id, revision: ++state.revision, value: 'new' });
  assert.equal(SyncStatus.of(state, EVERY_NOTEBOOK, status).updates, updates + 1);
});

test('content is known by its title although the page is stored meanwhile', async () => {
  const manifest = { listing: null, pages: [{ id: 'a', title: 'Plan', ...dates }], dirtyFlags: [] };
  const state = new MirrorState({ epoch: 'one', revision: 2 }, [
    { kind: 'tree', id: 'me', revision: 1, value: tree },
    { kind: 'section', id: 'first', revision: 2, value: manifest },
  ]);
  const status = SyncStatus.of(state, EVERY_NOTEBOOK, undefined);
  const renderPage = async () => {
    state.put({ kind: 'content', id: 'a', revision: 3, value: 'new' });
    SyncStatus.of(state, EVERY_NOTEBOOK, status);
    return { title: 'Plan' };
  };
  assert.equal(await new PageIds(status, { renderPage }).isContentOf('a', { html: '' }), true);
});

test('a read that began before the state was loaded has lost its race, and a later one only if its record changed', () => {
  const at = (revision: number) => ({ epoch: 'one', revision });
  const state = new MirrorState(at(5), [{ kind: 'content', id: 'a', revision: 4, value: 'old' }]);
  assert.deepEqual(
    [state.hasChanged('content', 'a', at(3)), state.hasChanged('content', 'a', at(5))],
    [true, false],
  );

  state.put({ kind: 'content', id: 'a', revision: 6, value: null });
  assert.deepEqual([state.get('content', 'a'), state.all('content')], [undefined, []]);
  assert.deepEqual(
    [state.hasChanged('content', 'a', at(5)), state.hasChanged('page', 'a', at(5))],
    [true, false],
  );
});
