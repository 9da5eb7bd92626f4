import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isFailure } from '../../src/core/failure.ts';
import { itemAddress, pathAddress, splitPath } from '../../src/sharepoint/addresses.ts';
import { parseLink, sitePaths } from '../../src/sharepoint/links.ts';
import * as fc from '../support/fast-check.ts';

const GRAPH = 'https://graph.example/v1.0';
const RUNS = { numRuns: 1000 };

const syntax =
  `/ \\ . .. %2e %2E%2e %2F %25 % # ? & : ' " + \t \uD800 ! ?id=/ ?id= ?resid=a! ?RootFolder=/ :w:/ s/ r/
  sites/ personal/ _layouts/15/ onedrive.aspx Forms/AllItems.aspx root`.split(/[ \n]+/);
const awkward = fc
  .array(fc.oneof(fc.constantFrom(' ', ...syntax), fc.string({ unit: 'grapheme', maxLength: 4 })), {
    maxLength: 12,
  })
  .map((pieces) => pieces.join(''));

/** The result, or undefined for a refusal in words. Any other error fails the test. */
function unlessRefused<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (isFailure(error, 'bad_input')) return undefined;
    throw error;
  }
}

/** A URL parser that collapses, splits or cuts the address would send the token's request elsewhere. */
const assertSentAsBuilt = (address: string) =>
  assert.equal(new URL(GRAPH + address).pathname, `/v1.0${address}`);

test('any path or id is refused in words, or stays inside its drive', async () => {
  await fc.assert(
    fc.property(awkward, awkward, (driveId, text) => {
      for (const build of [() => pathAddress(driveId, splitPath(text)), () => itemAddress(driveId, text)]) {
        const address = unlessRefused(build);
        if (!address) continue;
        assertSentAsBuilt(address);
        assert.match(address, /^\/drives\/[^/]*\/(root|root:(\/[^/:]+)+:|items\/[^/]*)$/);
      }
    }),
    RUNS,
  );
});

test('any link is refused in words, or leads only to items and to sites above it', async () => {
  const host = fc.constantFrom(
    'https://contoso.sharepoint.com/',
    'onedrive.live.com/',
    'https://1drv.ms/',
    '',
  );
  await fc.assert(
    fc.property(host, awkward, (start, rest) => {
      const link = unlessRefused(() => parseLink(start + rest));
      if (!link) return;
      assert.ok(link.itemAddresses.length > 0);
      for (const address of link.itemAddresses) {
        assertSentAsBuilt(address);
        assert.match(
          address,
          /^\/(shares\/u![\w-]+\/driveItem$|me\/drive\/root$|drives\/[^/]+\/(root|items\/))/,
        );
      }
      const paths = [link.itemPath ?? [], ...sitePaths(link.place ?? [])];
      for (const path of paths) assertSentAsBuilt(pathAddress('drive', path));
    }),
    RUNS,
  );
});

test("any name that SharePoint allows comes back from its path, its address and its library's view", async () => {
  const name = awkward
    .map((text) =>
      text
        .toWellFormed()
        .replaceAll(/["*:<>?/\\|\p{Cc}]/gu, '')
        .trim(),
    )
    .filter((text) => !/^\.*$|^_layouts$|\.aspx$/i.test(text));
  await fc.assert(
    fc.property(fc.array(name, { minLength: 1, maxLength: 4 }), (names) => {
      const path = ['sites', 'Team', 'Shared Documents', ...names];
      const site = 'https://contoso.sharepoint.com';
      const view = `${site}/sites/Team/Shared%20Documents/Forms/AllItems.aspx`;

      assert.deepEqual(splitPath(`/${names.join('/')}`), names);
      assert.deepEqual(parseLink(`${site}/${path.map(encodeURIComponent).join('/')}?web=1`).itemPath, path);
      assert.deepEqual(parseLink(`${view}?id=${encodeURIComponent(`/${path.join('/')}`)}`).itemPath, path);
    }),
    RUNS,
  );
});
