import assert from 'node:assert/strict';
import { existsSync, mkdtempDisposableSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Writable } from 'node:stream';
import MarkdownIt from 'markdown-it';
import { parse } from 'yaml';
import { exportTo } from '../../src/cli/export.ts';
import type { TestApp } from '../support/app.ts';

/** A folder to export to, inside a temporary one that holds nothing else. */
export function temporaryVault() {
  const home = mkdtempDisposableSync(join(tmpdir(), 'onenote-mcp-test-'));
  const root = join(home.path, 'vault');
  const at = (path: string) => join(root, path);
  const read = (path: string) => readFileSync(at(path), 'utf8');
  const all = () =>
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(root, join(entry.parentPath, entry.name)))
      .sort();
  /** Those that Obsidian shows. */
  const files = () => all().filter((path) => !path.startsWith('.'));

  return {
    home: home.path,
    root,
    at,
    read,
    all,
    files,
    notes: () => files().filter((path) => path.endsWith('.md')),
    properties: (path: string) => parse(read(path).split(/^---$/m)[1]!),
    body: (path: string) => read(path).replace(/^---\n.*?\n---\n+/s, ''),
    /** Differs for a file that has been written again, even with the same bytes. */
    identities: () =>
      Object.fromEntries(
        files().map((path) => [path, `${statSync(at(path)).ino} ${statSync(at(path)).ctimeMs}`]),
      ),

    /** The files that a note's relative links and pictures lead to, each of which must exist. */
    targets(path: string) {
      const inlines = new MarkdownIt().parse(this.body(path), {}).flatMap(({ children }) => children ?? []);
      const addresses = inlines
        .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
        .map(String);
      const found = addresses
        .filter((each) => each.startsWith('.'))
        .map((each) => join(dirname(path), decodeURI(each)));
      for (const target of found) assert.ok(existsSync(at(target)), `${path} leads to ${target}`);
      return found;
    },

    /** The command's work, on the test clock. It is interrupted once it prints `stopAt`. */
    async export(app: TestApp, { notebook, stopAt }: { notebook?: string; stopAt?: RegExp } = {}) {
      const stopping = new AbortController();
      let printed = '';
      const output = new Writable({
        write(text, _, done) {
          printed += text;
          if (stopAt?.test(printed)) stopping.abort();
          done();
        },
      });
      app.microsoft.clearRequests();
      const report = await exportTo(app.app, root, { notebook, output, signal: stopping.signal });
      return { report, printed, requests: app.microsoft.requests.length };
    },
    [Symbol.dispose]: () => home.remove(),
  };
}
