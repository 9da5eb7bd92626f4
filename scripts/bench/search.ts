/**
 * How well and how fast `search_pages` answers, over HTTP on loopback. SEARCH_SETS_DIR names a folder of sets; see
 * docs/search.md. Numbers choose the sizes of the accounts that are timed.
 */
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { escapeText } from 'entities';
import { DAY } from '../../src/core/clock.ts';
import { deployAccount } from './deployment.ts';
import { printTable, time } from './measure.ts';
import { freePort } from './process.ts';

interface Document {
  id: string;
  title: string;
  text: string;
}

interface Query {
  text: string;
  keywords?: string;
  /** Each relevant document's grade. */
  relevant: Record<string, number>;
}

const PAGES_A_SECTION = 25;
const WARM_UPS = 50;
const KINDS = ['text', 'keywords'] as const;

const folder = process.env.SEARCH_SETS_DIR;
if (!folder) {
  console.log('Search was not measured: set SEARCH_SETS_DIR to a folder of test sets.');
  process.exit();
}
const has = (set: string, file: string) => existsSync(join(folder, set, file));
const read = <Row>(set: string, file: string): Row[] =>
  readFileSync(join(folder, set, file), 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));

/** A set with no pages of its own, such as "a-topics", asks about those of "a". */
const pagesSetOf = (set: string) => (has(set, 'docs.jsonl') ? set : set.replace(/-[^-]*$/, ''));

/** A server whose account has a page for each document, under names that no query holds. */
async function serve(documents: Document[]) {
  await using stack = new AsyncDisposableStack();
  const pages = documents.map(({ title, text }) => ({
    title,
    body: text
      .split('\n')
      .map((line) => `<p>${escapeText(line)}</p>`)
      .join(''),
    age: 30 * DAY,
  }));
  const sections = Object.groupBy(pages, (_, index) => `Nb0/Sc${Math.floor(index / PAGES_A_SECTION)}`);
  const deployment = stack.use(await deployAccount(sections as Record<string, typeof pages>));
  const server = stack.use(deployment.serve(await freePort(), { MIRROR_REFRESH_SECONDS: '3600' }));
  const documentIds = new Map(
    deployment.microsoft.account.pages().map(({ id }, index) => [id, documents[index]!.id]),
  );

  async function search(query: string): Promise<string[]> {
    const { items, coverage } = await server.call('search_pages', { query });
    assert.equal(coverage.pagesIndexed, documents.length);
    return items.map(({ id }) => documentIds.get(id));
  }
  return Object.assign(stack.move(), { search, megabytes: server.megabytes });
}

const gain = (grades: number[]) =>
  grades.slice(0, 10).reduce((sum, grade, rank) => sum + grade / Math.log2(rank + 2), 0);

async function quality(
  search: (query: string) => Promise<string[]>,
  queries: Query[],
  kind: (typeof KINDS)[number],
) {
  const asked = queries.filter((query) => query[kind]);
  if (asked.length === 0) return ['', ''];
  let [sum, unanswered] = [0, 0];
  for (const { relevant, [kind]: query } of asked) {
    const found = await search(query!);
    sum += gain(found.map((id) => relevant[id] ?? 0)) / gain(Object.values(relevant).sort((a, b) => b - a));
    if (found.length === 0) unanswered++;
  }
  return [(sum / asked.length).toFixed(3), `${((100 * unanswered) / asked.length).toFixed(1)}%`];
}

/** The set's documents are repeated to make up the number. No query is asked twice. */
async function speed(set: string, size: number) {
  const documents = read<Document>(set, 'docs.jsonl');
  const queries = read<Query>(set, 'queries.jsonl');
  await using server = await serve(
    Array.from({ length: size }, (_, index) => documents[index % documents.length]!),
  );
  const times = { text: [] as number[], keywords: [] as number[] };
  const weights: number[] = [];
  for (const [index, query] of queries.entries()) {
    // Each query is asked in one way only, or the first would leave its words cached for the second.
    const kind = KINDS[index % 2]!;
    const { ms } = await time(() => server.search(query[kind] || query.text));
    if (index >= WARM_UPS) times[kind].push(ms);
    if (index % 20 === 0) weights.push(server.megabytes());
  }
  const spread = (all: number[]) =>
    [0.5, 0.95]
      .map((share) => `${all.toSorted((a, b) => a - b)[Math.floor(all.length * share)]?.toFixed(1)} ms`)
      .join(', ');
  return [
    size.toLocaleString('en'),
    spread(times.keywords),
    spread(times.text),
    `${Math.round(Math.max(...weights))} MB`,
  ];
}

const sets = readdirSync(folder).filter((set) => has(set, 'queries.jsonl'));
const rows: string[][] = [];
for (const [pagesSet, asking] of Map.groupBy(sets, pagesSetOf)) {
  await using server = await serve(read(pagesSet, 'docs.jsonl'));
  for (const set of asking) {
    const queries = read<Query>(set, 'queries.jsonl');
    rows.push([
      set,
      ...(await quality(server.search, queries, 'text')),
      ...(await quality(server.search, queries, 'keywords')),
    ]);
  }
}
printTable(['Search', 'nDCG@10', 'Nothing found', 'Three keywords: nDCG@10', 'Nothing found'], rows);

const timed = sets.includes('qmsum') ? 'qmsum' : pagesSetOf(sets[0]!);
const speeds: string[][] = [];
for (const size of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [4800])
  speeds.push(await speed(timed, size));
console.log();
printTable(
  [`Pages of ${timed}`, 'Keywords, median and p95', 'A question, median and p95', 'Most memory'],
  speeds,
);
