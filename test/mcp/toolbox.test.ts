import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { z } from 'zod';
import { timeLeft } from '../../src/core/deadline.ts';
import { Failure } from '../../src/core/failure.ts';
import { createLog } from '../../src/core/log.ts';
import { sha256, Signer } from '../../src/core/signing.ts';
import { httpExchange } from '../../src/mcp/exchange.ts';
import { defineTool, type Tool } from '../../src/mcp/tool.ts';
import { provide, Toolbox } from '../../src/mcp/toolbox.ts';
import { TestClock } from '../support/clock.ts';
import { blocksOf, connectClient, errorText, type Era } from '../support/mcp-client.ts';

const plain = {
  title: 'Sample',
  description: 'A sample.',
  effect: 'read',
  input: z.strictObject({}),
  output: z.looseObject({}),
} as const;

const count = defineTool({
  ...plain,
  name: 'count',
  input: z.strictObject({ to: z.int(), top: z.int().min(1).default(2), since: z.iso.datetime().optional() }),
  position: z.number(),
  async run({ to, top }, _services, { position = 0, cursorAt }) {
    const items = Array.from({ length: Math.min(top, to - position) }, (_, index) => position + index + 1);
    return { items, nextCursor: cursorAt(position + top < to ? position + top : null) };
  },
});

const echo = defineTool({
  ...plain,
  name: 'echo',
  effect: 'change',
  input: z.strictObject({
    text: z.string(),
    format: z.enum(['markdown', 'text']).default('markdown'),
    ids: z.array(z.string()).nullable().optional(),
    edits: z.array(z.strictObject({ find: z.string(), markdown: z.string().optional() })).optional(),
  }),
  run: async (input) => input,
});

const toolThat = (run: Tool<unknown>['run'], rest: Partial<Tool<unknown>> = {}) => ({
  ...plain,
  name: 'sample',
  run,
  ...rest,
});

async function serve(era: Era, tools: Tool<unknown>[], key = 'key') {
  const clock = new TestClock();
  const logs: string[] = [];
  const log = createLog({ write: (line) => void logs.push(line) });
  const toolbox = new Toolbox('How to use it.', provide(undefined, tools), {
    signer: new Signer(key),
    clock,
    log,
  });
  const exchange = httpExchange(toolbox);
  const client = await connectClient('http://localhost/mcp', era, async (request) =>
    request.method === 'POST' ? exchange(request, await request.json()) : new Response(null, { status: 405 }),
  );
  const call = (name: string, args?: Record<string, unknown>) => client.callTool({ name, arguments: args });
  const data = async (name: string, args?: Record<string, unknown>) =>
    JSON.parse(blocksOf(await call(name, args))[0]!.text);
  return { client, call, data, clock, logs };
}

for (const era of ['legacy', 'modern'] as const) {
  describe(`a ${era} client`, () => {
    test('sees instructions, lean schemas and annotations that follow from the effect', async () => {
      const { client } = await serve(era, [count, echo]);
      const { tools } = await client.listTools();

      assert.equal(client.getInstructions(), 'How to use it.');
      assert.deepEqual(client.getServerCapabilities(), { tools: {} });
      assert.deepEqual(tools[0], {
        name: 'count',
        title: 'Sample',
        description: 'A sample.',
        inputSchema: {
          type: 'object',
          properties: {
            to: { type: 'integer' },
            top: { type: 'integer', minimum: 1, default: 2 },
            since: { type: 'string', format: 'date-time' },
            cursor: { type: 'string', description: 'A nextCursor from this tool. Continues that call.' },
          },
          required: ['to'],
        },
        annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
      });
      assert.deepEqual(tools[1]?.annotations, {
        readOnlyHint: false,
        destructiveHint: true,
        openWorldHint: false,
      });
    });

    test('gets data as one text block and as structured content', async () => {
      const { content, structuredContent } = await (
        await serve(era, [echo])
      ).call('echo', { text: '日本語' });
      assert.deepEqual(content, [{ type: 'text', text: '{"text":"日本語","format":"markdown"}' }]);
      assert.deepEqual(structuredContent, { text: '日本語', format: 'markdown' });
    });

    test('gets pictures after the JSON, which announces them, and no structured content', async () => {
      const pictures = [{ mimeType: 'image/png' as const, bytes: Buffer.from('..PNG').subarray(2) }];
      const { call } = await serve(era, [
        toolThat(async () => ({ id: 1, pictures }), { showsPictures: true }),
      ]);
      const result = await call('sample');

      const [json, ...images] = blocksOf(result);
      assert.match(json!.text, /^\{"id":1,"imagesNote":"1 image follows\. .*never guess/);
      assert.deepEqual(images, [{ type: 'image', mimeType: 'image/png', data: btoa('PNG') }]);
      assert.equal(result.structuredContent, undefined);
    });

    test('gets a JSON-RPC error for an unknown tool only', async () => {
      const failing = toolThat(() =>
        Promise.reject(new Failure('not_found', 'It is gone.', 'Look elsewhere.')),
      );
      const { call } = await serve(era, [failing]);
      assert.equal(errorText(await call('sample')), 'It is gone. Look elsewhere.');
      await assert.rejects(call('constructor'), {
        code: -32602,
        message: /^(MCP error -32602: )?There is no tool named "constructor"/,
      });
    });

    test('hears of a bug by a reference to a log line, and neither quotes it', async () => {
      const { call, logs } = await serve(era, [toolThat(() => Promise.reject(new TypeError('my diary')))]);
      const text = errorText(await call('sample'));
      assert.equal(logs.length, 1);
      assert.ok(text.includes(`reference ${JSON.parse(logs[0]!).reference}`));
      assert.doesNotMatch(text + logs[0], /diary/);
    });
  });
}

describe('arguments', () => {
  test('each bad one is named', async () => {
    const { call } = await serve('legacy', [echo]);
    const text = errorText(await call('echo', { format: 'pdf', edits: [{ find: 1 }], colour: 'red' }));
    assert.match(text, /text is required\./);
    assert.match(text, /format: .*"markdown"\|"text"/);
    assert.match(text, /edits\.0\.find: .*expected string/);
    assert.match(text, /no argument colour; this tool takes text, format, ids, edits\./);
  });

  test('null counts as absent, at any depth, unless it has a meaning', async () => {
    const { call, data } = await serve('legacy', [echo]);
    const args = { text: '', format: null, ids: null, edits: [{ find: 'a', markdown: null }], cursor: null };
    assert.deepEqual(await data('echo', args), {
      text: '',
      format: 'markdown',
      ids: null,
      edits: [{ find: 'a' }],
    });
    assert.match(errorText(await call('echo', { text: null })), /text is required/);
    assert.match(errorText(await call('echo', { text: '', ids: [null] })), /ids\.0: /);
  });
});

describe('a cursor', () => {
  test('continues its query after a restart, whatever else is passed', async () => {
    const first = await (await serve('legacy', [count])).data('count', { to: 7, top: 3, cursor: '' });
    const { data } = await serve('modern', [count]);
    const second = await data('count', { cursor: first.nextCursor });
    const third = await data('count', { cursor: second.nextCursor, to: 'many', top: 100, colour: 'red' });

    assert.deepEqual(
      [first.items, second.items],
      [
        [1, 2, 3],
        [4, 5, 6],
      ],
    );
    assert.deepEqual(third, { items: [7], nextCursor: null });
  });

  test('that holds many ids is shorter than they are', async () => {
    const input = count.input.extend({ ids: z.array(z.string()) });
    const { data } = await serve('legacy', [{ ...count, input }]);
    const ids = Array.from(
      { length: 25 },
      (_, at) => `1-${sha256(`${at}`).slice(32)}!${at}-${sha256('section').slice(28)}`,
    );
    const { nextCursor } = await data('count', { to: 3, ids });

    assert.ok(nextCursor.length < ids.join('').length, `It has ${nextCursor.length} characters.`);
    assert.deepEqual(await data('count', { cursor: nextCursor }), { items: [3], nextCursor: null });
  });

  test('is refused if altered, or from another tool or key', async () => {
    const { call, data } = await serve('legacy', [count, { ...count, name: 'recount' }]);
    const { nextCursor } = await data('count', { to: 7 });
    const otherKey = await serve('legacy', [count], 'another key');

    for (const result of [
      await call('count', { to: 7, cursor: `X${nextCursor.slice(1)}` }),
      await call('count', { to: 7, cursor: 2 }),
      await call('recount', { to: 7, cursor: nextCursor }),
      await otherKey.call('count', { to: 7, cursor: nextCursor }),
    ]) {
      assert.match(errorText(result), /cursor was altered.*leave cursor out/);
    }
  });
});

for (const [effect, advice] of [
  ['read', /Try again/],
  ['add', /may still take effect/],
] as const) {
  test(`a tool that hangs (${effect}) has 45 s to plan with, and is answered for before 50`, async () => {
    const started = Promise.withResolvers<number>();
    const hang = () => new Promise<never>(() => started.resolve(timeLeft(clock)));
    const { call, clock } = await serve('legacy', [toolThat(hang, { effect })]);

    const answer = call('sample');
    assert.equal(await started.promise, 45_000);
    clock.advance({ seconds: 49 });

    assert.match(errorText(await answer), advice);
  });
}
