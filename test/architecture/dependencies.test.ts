import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importsIn, readProjectFile, show, type Import } from './imports.ts';

/** Development dependencies that are run, not imported. */
const programs = [
  '@modelcontextprotocol/conformance',
  '@modelcontextprotocol/inspector',
  'oxfmt',
  'oxlint',
  'oxlint-tsgolint',
  'typescript',
];

const manifest = JSON.parse(readProjectFile('package.json'));
const shipped = Object.keys(manifest.dependencies);
const forDevelopment = Object.keys(manifest.devDependencies);

const product = importsIn('src').filter(({ local }) => !local);
const tooling = ['test', 'scripts'].flatMap(importsIn).filter(({ local }) => !local);

const packageOf = ({ target }: Import) => /^(@[^/]+\/)?[^/:]+/.exec(target)![0];
const typesOf = (found: Import) => `@types/${packageOf(found)}`;

function undeclared(imports: Import[], declared: string[]) {
  const isDeclared = (found: Import) =>
    found.target.startsWith('node:') ||
    declared.includes(packageOf(found)) ||
    (found.typeOnly && forDevelopment.includes(typesOf(found)));
  return imports.filter((found) => !isDeclared(found)).map(show);
}

test('the product imports only what is installed with it', () => {
  assert.deepEqual(undeclared(product, shipped), []);
});

test('tests and scripts import only what is declared', () => {
  assert.deepEqual(undeclared(tooling, [...shipped, ...forDevelopment]), []);
});

test('the product uses every dependency', () => {
  assert.deepEqual([...new Set(shipped).difference(new Set(product.map(packageOf)))], []);
});

test('every development dependency is used', () => {
  const all = [...product, ...tooling];
  const used = new Set([...programs, ...all.map(packageOf), ...all.map(typesOf)]);
  assert.deepEqual([...new Set(forDevelopment).difference(used)], []);
});
