import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importsIn, show, type Import } from './imports.ts';

/** The folders and files of src/, from the top. A room imports only from lower floors, not from its own. */
const floors = [
  ['cli'],
  ['demo', 'doctor'],
  ['http'],
  ['app'],
  ['tools', 'oauth'],
  ['mcp'],
  ['onenote', 'sharepoint'],
  ['mirror'],
  ['search', 'graph'],
  ['microsoft', 'config'],
  ['store', 'workers'],
  ['documents'],
  ['page', 'ink'],
  ['core'],
];

const imports = importsIn('src');
const roomOf = (path: string) => /^src\/([^/.]+)/.exec(path)?.[1] ?? path;
const floorOf = (path: string) => floors.findIndex((rooms) => rooms.includes(roomOf(path)));
const betweenRooms = imports.filter(({ file, target, local }) => local && roomOf(file) !== roomOf(target));

/** The imports that lead on from `files`, however far. Types count: what code cannot name, it cannot be handed. */
function reachedFrom(files: Iterable<string>, follows: (found: Import) => boolean = () => true) {
  const seen = new Set(files);
  const reached: Import[] = [];
  for (const file of seen) {
    for (const found of imports.filter((each) => each.file === file && follows(each))) {
      reached.push(found);
      seen.add(found.target);
    }
  }
  return reached;
}

test('every room is on a floor', () => {
  assert.deepEqual(new Set(imports.map(({ file }) => roomOf(file))), new Set(floors.flat()));
});

test('imports point down', () => {
  assert.deepEqual(betweenRooms.filter(({ file, target }) => floorOf(target) <= floorOf(file)).map(show), []);
});

test('only the command line knows of the simulator', () => {
  const importers = betweenRooms.filter(({ target }) => roomOf(target) === 'demo');
  assert.deepEqual(new Set(importers.map(({ file }) => roomOf(file))), new Set(['cli']));
});

test('the pure rooms import nothing that does input or output', () => {
  const pureFiles = imports
    .map(({ file }) => file)
    .filter((file) => ['page', 'ink', 'documents'].includes(roomOf(file)));
  const computing = /^node:(buffer|crypto|module|path|querystring|stream|timers\/promises|util|zlib)$/;
  const talking = /^(node:|@azure\/|@google-cloud\/|@modelcontextprotocol\/|express|open$|pino$|tinypool$)/;

  const impure = reachedFrom(pureFiles, ({ typeOnly }) => !typeOnly).filter(
    ({ target }) => talking.test(target) && !computing.test(target),
  );
  assert.deepEqual(impure.map(show), []);
});

test("the read-only endpoints' code cannot reach the Graph writer", () => {
  const writer = 'src/graph/onenote-writer.ts';
  const toWriter = (found: Import[]) => found.filter(({ target }) => target === writer).map(show);
  const readOnlyTools = [
    'src/tools/onenote/reader.ts',
    'src/tools/sharepoint/index.ts',
    'src/tools/connect.ts',
  ];
  // The wiring of all services is where the tools get the type of theirs, so follow only those services from it.
  const readerServices = ['src/onenote/browse.ts', 'src/onenote/across/questions.ts', 'src/onenote/read.ts'];
  const reached = reachedFrom(
    [...readOnlyTools, ...readerServices],
    ({ target, typeOnly }) => !(typeOnly && target === 'src/onenote/open.ts'),
  );

  for (const file of [...readOnlyTools, ...readerServices])
    assert.ok(
      reached.some((found) => found.file === file),
      file,
    );
  assert.deepEqual(toWriter(reached), []);
  assert.notDeepEqual(toWriter(reachedFrom(['src/app.ts'])), []);
});
