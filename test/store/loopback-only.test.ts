import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { hostOf, isLoopback } from '../support/loopback-only.ts';

test('only loopback counts as loopback', () => {
  const hosts = ['localhost', '127.0.0.1', '::1', 'localhost.invalid', '127.0.0.1.invalid', '192.0.2.1'];
  assert.deepEqual(hosts.filter(isLoopback), ['localhost', '127.0.0.1', '::1']);
});

test('the host is found in each form of connect', () => {
  const forms = [
    [80, 'a'],
    [{ port: 80, host: 'a' }],
    [[{ port: 80, host: 'a' }, null]],
    [80],
    ['/pipe'],
    [{ path: '/pipe' }],
  ];
  assert.deepEqual(forms.map(hostOf), ['a', 'a', 'a', 'localhost', undefined, undefined]);
});

// The guard is narrowed to forbid the child's own server, so that no other address is ever aimed at.
for (const [client, call] of Object.entries({
  fetch: 'await fetch(`http://127.0.0.1:${port}`)',
  tls: "tls.connect(port, '127.0.0.1')",
  http2: 'http2.connect(`http://127.0.0.1:${port}`)',
})) {
  test(`a forbidden connection by ${client} is not opened, and fails the process though it is caught`, () => {
    const script = `
      import http2 from 'node:http2'; import net from 'node:net'; import tls from 'node:tls';
      import { allowOnly } from '${import.meta.resolve('../support/loopback-only.ts')}';
      const server = net.createServer(() => { console.log('connected'); process.exit(); }).unref();
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
      const { port } = server.address();
      allowOnly(() => false);
      try { ${call} } catch {}`;
    const child = spawnSync(process.execPath, ['--input-type=module', '--eval', script], {
      encoding: 'utf8',
    });
    assert.deepEqual([child.status, child.stdout], [1, '']);
    assert.match(child.stderr, /tried to connect to 127.0.0.1/);
  });
}
