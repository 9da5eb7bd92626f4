import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import MarkdownIt from 'markdown-it';

const root = join(import.meta.dirname, '../..');
const markdown = new MarkdownIt();
const tokensOf = (file: string) => markdown.parse(readFileSync(join(root, file), 'utf8'), {});
const pages = new Map(
  globSync(['*.md', '{docs,fonts}/*.md'], { cwd: root }).map((file) => [file, tokensOf(file)]),
);

/** As GitHub makes them from headings. */
const anchorsOf = (file: string) =>
  (pages.get(file) ?? [])
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );

const links = [...pages].flatMap(([page, tokens]) =>
  tokens
    .flatMap(({ children }) => children ?? [])
    .map((token) => String(token.attrGet('href') ?? token.attrGet('src') ?? ''))
    .filter((address) => address && !URL.canParse(address))
    .map((address) => {
      const [path, anchor] = decodeURI(address).split('#');
      return { page, address, file: path ? join(dirname(page), path) : page, anchor };
    }),
);

test('every relative link and anchor in the Markdown files resolves', () => {
  assert.ok(links.some(({ anchor }) => anchor));
  const dead = links.filter(({ file, anchor }) =>
    anchor ? !anchorsOf(file).includes(anchor) : !existsSync(join(root, file)),
  );
  assert.deepEqual(
    dead.map(({ page, address }) => `${page}: ${address}`),
    [],
  );
});

test('another page links to every page', () => {
  const linked = new Set(links.filter(({ page, file }) => page !== file).map(({ file }) => file));
  assert.deepEqual(
    [...pages.keys()].filter((page) => page !== 'README.md' && !linked.has(page)),
    [],
  );
});
