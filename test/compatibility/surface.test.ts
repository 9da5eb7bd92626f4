import assert from 'node:assert/strict';
import { test } from 'node:test';
import { breaks } from './breaks.ts';
import { currentSurface, recordedSurfaces, type Terms } from './surface.ts';

const recorded = recordedSurfaces().get('surface.json')!;

/** What the comparison says when one name has other terms or, without any, is removed. */
function afterChanging(name: string, terms?: Terms) {
  const { [name]: former, ...others } = recorded;
  const changed = terms ? { ...others, [name]: { ...former, ...terms } } : others;
  return breaks(recorded, changed).join().replace(`${name}: `, '');
}

test('no tool, argument, result field, route, setting, command or flag is gone or narrower', async () => {
  const current = await currentSurface();
  for (const [name, surface] of recordedSurfaces()) assert.deepEqual(breaks(surface, current), [], name);
});

test('a loss or a narrowing counts as a break', () => {
  const cases: [string, Terms | undefined, string][] = [
    ['/mcp list_pages takes top', undefined, 'is gone'],
    ['/mcp list_pages returns items [] title', undefined, 'is gone'],
    ['route POST /sync/sweep/all', undefined, 'is gone'],
    ['setting MCP_READ_ONLY', undefined, 'is gone'],
    ['onenote-mcp sync --rebuild', undefined, 'is gone'],
    ['/mcp list_pages takes top', { required: true }, 'is now required'],
    ['/mcp list_pages takes top', { maximum: 99 }, 'has a lower maximum'],
    ['/mcp list_pages takes sectionId', { minLength: 9 }, 'has a higher minLength'],
    ['/mcp list_pages takes top', { types: ['string'] }, 'takes fewer types'],
    ['/mcp list_pages takes sort', { values: ['order'] }, 'takes fewer values'],
    ['/mcp list_pages takes reason', { required: true }, 'is new and required'],
    ['/mcp list_pages returns count', { types: ['number', 'null'] }, 'can have another type'],
    ['/mcp list_pages returns count', { required: undefined }, 'can now be absent'],
    ['/mcp list_pages returns source', { values: ['mirror'] }, 'lost a value'],
    ['setting PORT', { default: '80' }, 'has another default'],
    ['onenote-mcp stdio --connector', { values: ['onenote'] }, 'takes fewer values'],
    ['onenote-mcp call $2', { required: true }, 'is now required'],
  ];
  for (const [name, terms, verdict] of cases) assert.equal(afterChanging(name, terms), verdict, name);
});

test('an addition or a widening does not', () => {
  const cases: [string, Terms][] = [
    ['/mcp print_page takes pageId', { required: true }],
    ['/mcp list_pages takes reason', {}],
    ['/mcp list_pages takes top', { maximum: 1000, types: ['number'] }],
    ['/mcp list_pages takes sectionId', { required: undefined }],
    ['/mcp list_pages takes sort', { values: ['modified', 'order', 'title'] }],
    ['/mcp list_pages returns total', { required: true }],
    ['onenote-mcp sync --quiet', {}],
  ];
  for (const [name, terms] of cases) assert.equal(afterChanging(name, terms), '', name);
});
