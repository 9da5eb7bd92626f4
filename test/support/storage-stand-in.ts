import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { getMultipartBoundary, parseMultipart } from '@remix-run/multipart-parser';

type Reply = [status: number, body?: object];

/** Small, so that tests cross pages. */
const PAGE_SIZE = 25;

const refusal = (code: number, message: string): Reply => [code, { error: { code, message } }];

/** The part of Cloud Storage's JSON API that the store uses, for the real client to talk to. */
export async function startStorageStandIn(bucket: string) {
  const objects = new Map<string, { bytes: Buffer; timeCreated: string }>();
  /** What the next requests get instead of an answer, one each. */
  const faults: (number | 'hang' | 'reset' | 'cut')[] = [];
  const describe = (name: string) => ({
    name,
    bucket,
    timeCreated: objects.get(name)?.timeCreated,
    size: `${objects.get(name)?.bytes.length}`,
  });

  function upload(request: IncomingMessage, query: URLSearchParams, body: Buffer): Reply {
    const boundary = getMultipartBoundary(request.headers['content-type'] ?? '');
    const name = query.get('name');
    if (query.get('uploadType') !== 'multipart' || !boundary || !name) return refusal(400, 'Bad upload.');
    const [metadata, content] = parseMultipart(body, {
      boundary,
      maxFileSize: Infinity,
      maxTotalSize: Infinity,
    });
    const bytes = Buffer.from(content!.bytes);
    const { md5Hash } = JSON.parse(metadata!.text);
    if (md5Hash && md5Hash !== createHash('md5').update(bytes).digest('base64'))
      return refusal(400, 'Bad MD5.');
    if (query.get('ifGenerationMatch') === '0' && objects.has(name))
      return refusal(412, 'Precondition failed.');
    objects.set(name, { bytes, timeCreated: new Date().toISOString() });
    return [200, describe(name)];
  }

  function list(query: URLSearchParams): Reply {
    const [prefix, after] = [query.get('prefix') ?? '', query.get('pageToken') ?? ''];
    const names = [...objects.keys()].filter((name) => name.startsWith(prefix) && name > after).sort();
    const items = names.length > 0 ? names.slice(0, PAGE_SIZE).map(describe) : undefined;
    return [200, { items, nextPageToken: names.length > PAGE_SIZE ? names[PAGE_SIZE - 1] : undefined }];
  }

  function answer(request: IncomingMessage, body: Buffer): Reply {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://localhost');
    const [, uploads, inBucket, id] =
      /^(\/upload)?\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/.exec(pathname) ?? [];
    if (!inBucket || request.headers.authorization)
      return refusal(400, 'Unknown path, or credentials were sent.');
    if (inBucket !== bucket) return refusal(404, 'The specified bucket does not exist.');
    if (uploads) return upload(request, query, body);
    if (!id) return list(query);
    const name = decodeURIComponent(id);
    const object = objects.get(name);
    if (!object) return refusal(404, 'No such object.');
    if (request.method !== 'DELETE')
      return [200, query.get('alt') === 'media' ? object.bytes : describe(name)];
    objects.delete(name);
    return [204];
  }

  const server = createServer((request, response) => {
    void buffer(request).then(
      (received) => {
        const fault = faults.shift();
        if (fault === 'hang') return;
        if (fault === 'reset') return void response.destroy();
        const [status, body] =
          typeof fault === 'number' ? refusal(fault, 'Injected.') : answer(request, received);
        const media = Buffer.isBuffer(body);
        const bytes = media ? body : Buffer.from(JSON.stringify(body) ?? '');
        const type = media ? 'application/octet-stream' : 'application/json';
        response.writeHead(status, { 'Content-Type': type, 'Content-Length': bytes.length });
        if (fault === 'cut') response.write(bytes.subarray(0, -1), () => response.destroy());
        else response.end(bytes);
      },
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    objects,
    faults,
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
