/** Starting, searching and serving under load, over HTTP on loopback. Name page counts to measure only those. */
import assert from 'node:assert/strict';
import { SECOND } from '../../src/core/clock.ts';
import { phrase } from '../../src/simulator/generated/prose.ts';
import { Random } from '../../src/simulator/random.ts';
import { deploy, type Deployment } from './deployment.ts';
import { interleave, printTable, time } from './measure.ts';
import { freePort, spawnBareServer, type ServerProcess } from './process.ts';

const SEARCHES = 1000;
const CALLERS = 20;
const LOAD_SECONDS = 60;

const ms = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;

/** From the spawn until `ask` has its answer. */
function timeToAnswer<Started extends ServerProcess>(
  spawn: (port: number) => Started,
  ask: (server: Started) => Promise<unknown>,
) {
  return async () => {
    const port = await freePort();
    const start = performance.now();
    await using server = spawn(port);
    await ask(server);
    return { ms: performance.now() - start, result: null };
  };
}

async function starting({ serve, pages }: Deployment) {
  const { word, title } = pages[0]!;
  const { bare, health, search } = await interleave(
    {
      bare: timeToAnswer(spawnBareServer, (server) => server.send('/health')),
      health: timeToAnswer(serve, (server) => server.send('/health')),
      search: timeToAnswer(serve, async (server) => {
        assert.equal((await server.call('search_pages', { query: word })).items[0].title, title);
      }),
    },
    { rounds: 11, warmUps: 1 },
  );
  return {
    'Start to first `/health`': `${ms(health.ms)}, ${(health.ms / bare.ms).toFixed(1)}× a bare server`,
    'Start to first search': ms(search.ms),
  };
}

/** In equal parts: a word on one page, a title, a quoted title, one to three words of prose, a prefix, a typo. */
function queryFrom(random: Random, { pages }: Deployment): string {
  const { word, title } = random.pick(pages);
  const prose = phrase(random, random.between(1, 3));
  return random.pick([word, title, `"${title}"`, prose, word.slice(0, -1), word.replace('z', 's')]);
}

async function searching(deployment: Deployment) {
  await using server = deployment.serve(await freePort());
  const random = new Random(1);
  const times: number[] = [];
  const weights: number[] = [];
  for (let count = -SEARCHES / 10; count < SEARCHES; count++) {
    const query = queryFrom(random, deployment);
    const timing = await time(() => server.call('search_pages', { query }));
    assert.equal(timing.result.coverage.pagesIndexed, deployment.pages.length);
    if (count >= 0) times.push(timing.ms);
    if (count % 50 === 0) weights.push(server.megabytes());
  }
  times.sort((a, b) => a - b);
  return {
    'A search, median and p95': `${ms(times[SEARCHES * 0.5]!)}, ${ms(times[SEARCHES * 0.95]!)}`,
    'Most memory while searching': `${Math.round(Math.max(...weights))} MB`,
  };
}

/** The tool does next to nothing, so its time is that of HTTP, the token, the protocol and a look at the store. */
async function overhead({ serve, microsoft }: Deployment) {
  await using server = serve(await freePort(), { MIRROR_REFRESH_SECONDS: '3600' });
  await using bareServer = spawnBareServer(await freePort());
  const sectionId = microsoft.account.sections()[0]!.id;
  microsoft.clearRequests();
  const { bare, ours } = await interleave(
    {
      bare: () => time(() => bareServer.send('/', '{}')),
      ours: () => time(() => server.call('list_pages', { sectionId, top: 1 })),
    },
    { rounds: 1000, warmUps: 200 },
  );
  assert.ok(!microsoft.requests.some(({ line }) => line.includes('/pages')), 'the mirror answered');
  return { "A tool call's overhead": `${ms(ours.ms - bare.ms)} over a bare server` };
}

async function underLoad(deployment: Deployment) {
  await using server = deployment.serve(await freePort());
  const random = new Random(2);
  const pages = deployment.microsoft.account.pages();
  const errands = [
    () => server.call('search_pages', { query: queryFrom(random, deployment) }),
    () => server.call('get_page_content', { pageId: random.pick(pages).id }),
    () => server.call('list_pages', { sectionId: random.pick(pages).parent.id }),
    () => server.call(random.pick(['list_recent_pages', 'list_todos', 'list_notebooks'])),
  ];
  const weights: number[] = [];
  const scales = setInterval(() => weights.push(server.megabytes()), SECOND);
  const end = performance.now() + LOAD_SECONDS * SECOND;
  let calls = 0;
  const caller = async () => {
    for (; performance.now() < end; calls++) await random.pick(errands)();
  };
  await Promise.all(Array.from({ length: CALLERS }, caller)).finally(() => clearInterval(scales));

  const quarter = Math.ceil(weights.length / 4);
  const peaks = [0, 1, 2, 3].map((part) =>
    Math.round(Math.max(...weights.slice(part * quarter).slice(0, quarter))),
  );
  return {
    [`${CALLERS} callers at once`]: `${Math.round(calls / LOAD_SECONDS)} calls a second`,
    'Most memory in each quarter of that minute': `${peaks.join(', ')} MB`,
  };
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [4800, 48_000];
const columns: Record<string, string>[] = [];
for (const size of sizes) {
  await using deployment = await deploy(size);
  columns.push({
    ...(await starting(deployment)),
    ...(await searching(deployment)),
    ...(await overhead(deployment)),
    ...(await underLoad(deployment)),
    'First fill with no request limit': `${Math.round(deployment.fillMs / SECOND)} s`,
  });
}
printTable(
  ['Server', ...sizes.map((size) => `${size.toLocaleString('en')} pages`)],
  Object.keys(columns[0] ?? {}).map((name) => [name, ...columns.map((column) => column[name] ?? '')]),
);
