import assert from 'node:assert/strict';
import { test } from 'node:test';
import { version } from '../../src/core/version.ts';
import { runCli } from '../support/cli.ts';

test('--version and --help need no settings', async () => {
  assert.deepEqual(await runCli(['--version']), { code: 0, stdout: `${version}\n`, stderr: '' });
  const { code, stdout } = await runCli(['--help']);
  assert.equal(code, 0);
  assert.deepEqual(stdout.match(/(?<=^ {2})[a-z]+/gm), [
    'demo',
    'bootstrap',
    'serve',
    'stdio',
    'call',
    'sync',
    'export',
    'doctor',
    'connections',
    'trash',
    'help',
  ]);
});

test('a mistyped command or option is pointed out', async () => {
  const command = await runCli(['serv']);
  const option = await runCli(['stdio', '--connector', 'outlook']);
  assert.deepEqual([command.code, option.code], [1, 1]);
  assert.match(command.stderr, /Did you mean serve/);
  assert.match(option.stderr, /onenote, sharepoint/);
});

test('wrong settings are listed together, with no stack trace', async () => {
  const { code, stdout, stderr } = await runCli(['serve'], { env: { PORT: 'eighty', MCP_READ_ONLY: 'yes' } });
  assert.deepEqual([code, stdout], [1, '']);
  assert.match(stderr, /^3 settings are wrong:\n( {2}[A-Z_]+ .*\n){3}Correct .*\n$/);
});

test('an old Node is told so in one line', async () => {
  for (const old of ['22.20.0', '24.4.1']) {
    const pretend = `Object.defineProperty(process.versions, 'node', { value: '${old}' })`;
    const { code, stderr } = await runCli(['--help'], {
      nodeArgs: ['--import', `data:text/javascript,${pretend}`],
    });
    assert.equal(code, 1);
    assert.match(stderr, /^onenote-mcp needs Node 24\.5 or newer.*\n$/);
  }
});
