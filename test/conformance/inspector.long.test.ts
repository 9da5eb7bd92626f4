import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { endpointNames, endpointPaths, type EndpointName } from '../../src/mcp/endpoint.ts';
import { startApp } from '../support/app.ts';
import { startChecker } from './checkers.ts';

const calls = {
  main: { name: 'search_pages', args: { query: 'kickoff' } },
  onenote: { name: 'onenote__search_pages', args: { query: 'kickoff' } },
  sharepoint: { name: 'sharepoint__list_site_drives', args: { siteId: 'root' } },
  research: { name: 'search', args: { query: 'kickoff' } },
};

const app = await startApp({ account: { 'Work/Meetings': ['Kickoff'] }, scopes: { sharepoint: true } });
await app.sync();
after(() => app[Symbol.asyncDispose]());

/** Strict mode gives its warnings on standard error, and there must be none. */
async function inspect(endpoint: EndpointName, era: string, ...args: string[]) {
  await using inspector = await startChecker('mcp-inspector', [
    '--cli',
    `--server-url=${app.url}${endpointPaths[endpoint]}`,
    '--transport=http',
    `--header=Authorization: Bearer ${app.token(endpoint)}`,
    '--stored-auth-only',
    `--protocol-era=${era}`,
    '--format=json',
    ...args,
  ]);
  const { code, stdout, stderr } = await inspector.exited;
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
  return JSON.parse(stdout).result;
}

for (const endpoint of endpointNames) {
  for (const era of ['legacy', 'modern']) {
    test(`the Inspector lists and calls the tools of ${endpointPaths[endpoint]} as a ${era} client`, async () => {
      const { tools } = await inspect(endpoint, era, '--method=tools/list', '--strict');
      assert.deepEqual(tools, app.app.endpoints[endpoint].list());

      const { name, args } = calls[endpoint];
      const call = ['--method=tools/call', `--tool-name=${name}`, `--tool-args-json=${JSON.stringify(args)}`];
      const { structuredContent } = await inspect(endpoint, era, ...call);
      assert.ok((structuredContent.count ?? structuredContent.results.length) > 0);
      assert.deepEqual(structuredContent, await app.call(name, args));
    });
  }
}

for (const era of ['legacy', 'modern']) {
  test(`the Inspector lists and gets the prompts as a ${era} client`, async () => {
    const { prompts } = await inspect('main', era, '--method=prompts/list');
    assert.equal(prompts.length, 4);

    const get = ['--method=prompts/get', '--prompt-name=prepare_meeting', '--prompt-args', 'topic=Kickoff'];
    const { messages } = await inspect('main', era, ...get);
    assert.match(messages[0].content.text, /Its topic is "Kickoff"/);
  });
}
