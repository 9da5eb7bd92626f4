import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importsIn, show, type Import } from './imports.ts';

/** The folders and files of src/, from the top. Each imports only from lower layers, not from its own. */
const layers = [
  ['cli'],
  ['demo', 'doctor'],
  ['http', 'simulator'],
  ['app'],
  ['tools', 'oauth'],
  ['mcp'],
  ['onenote', 'sharepoint'],
  ['mirror'],
  ['search', 'graph', 'user-data'],
  ['microsoft', 'config'],
  ['store', 'workers'],
  ['compose', 'local-files'],
  ['documents', 'section-file'],
  ['page', 'ink'],
  ['model'],
  ['core'],
];

const imports = importsIn('src');
const folderOf = (path: string) => /^src\/([^/.]+)/.exec(path)?.[1] ?? path;
const layerOf = (path: string) => layers.findIndex((folders) => folders.includes(folderOf(path)));
const betweenFolders = imports.filter(
  ({ file, target, local }) => local && folderOf(file) !== folderOf(target),
);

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

test('every folder is in a layer', () => {
  assert.deepEqual(new Set(imports.map(({ file }) => folderOf(file))), new Set(layers.flat()));
});

test('imports point down', () => {
  assert.deepEqual(
    betweenFolders.filter(({ file, target }) => layerOf(target) <= layerOf(file)).map(show),
    [],
  );
});

test('the mirror has one front door', () => {
  const toMirror = betweenFolders.filter(({ target }) => folderOf(target) === 'mirror');
  assert.deepEqual(new Set(toMirror.map(({ target }) => target)), new Set(['src/mirror/index.ts']));
});

test('only the demo command knows of the simulator', () => {
  const importersOf = (folder: string) =>
    new Set(
      betweenFolders.filter(({ target }) => folderOf(target) === folder).map(({ file }) => folderOf(file)),
    );
  assert.deepEqual(importersOf('simulator'), new Set(['demo']));
  assert.deepEqual(importersOf('demo'), new Set(['cli']));
});

test('the pure folders import nothing that does input or output, but to load their fonts and the PDF engine', () => {
  const pureFiles = imports
    .map(({ file }) => file)
    .filter((file) => ['page', 'ink', 'documents', 'section-file', 'compose'].includes(folderOf(file)));
  const computing = /^node:(buffer|crypto|module|path|querystring|stream|timers\/promises|util|zlib)$/;
  const talking = /^(node:|@azure\/|@google-cloud\/|@modelcontextprotocol\/|express|open$|pino$|tinypool$)/;

  const impure = reachedFrom(pureFiles, ({ typeOnly }) => !typeOnly).filter(
    ({ target }) => talking.test(target) && !computing.test(target),
  );
  assert.deepEqual(impure.map(show).sort(), [
    'src/compose/fonts.ts -> node:fs',
    'src/documents/pdf/engine.ts -> node:fs/promises',
  ]);
});

test("the read-only endpoints' code cannot reach the Graph writer", () => {
  const writer = 'src/graph/onenote/writer.ts';
  const toWriter = (found: Import[]) => found.filter(({ target }) => target === writer).map(show);
  const readOnlyTools = [
    'src/tools/onenote/reader.ts',
    'src/tools/sharepoint/index.ts',
    'src/tools/research.ts',
    'src/tools/connect.ts',
  ];
  // The wiring of all services is where the tools get the type of theirs, so follow only those services from it.
  const readerServices = [
    'src/onenote/catalog.ts',
    'src/onenote/query/queries.ts',
    'src/onenote/read/page-reader.ts',
  ];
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
