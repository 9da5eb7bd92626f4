import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PageSet } from '../../src/search/page-set.ts';
import { PostingsBuilder } from '../../src/search/postings.ts';
import * as fc from '../support/fast-check.ts';
import { hitsOf, indexOf } from './support.ts';

/** Close together, on either side of what two bytes hold. */
const number = fc.oneof(fc.nat(5), fc.integer({ min: 65_533, max: 65_538 }));
const places = fc.uniqueArray(fc.tuple(number, number), { selector: String, maxLength: 60, size: 'max' });

const builder = new PostingsBuilder();
const postingsOf = (all: [number, number][]) =>
  builder.build(() => all.forEach((place) => builder.add(...place)));
const placesIn = (postings: ReturnType<typeof postingsOf>) =>
  [...postings.pages].flatMap((page) =>
    Array.from(postings.positionsOn(page), (position) => [page, position]),
  );
const inOrder = (all: [number, number][]) => all.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);

test('postings give back in order what was added in any order', () => {
  fc.assert(fc.property(places, (all) => assert.deepEqual(placesIn(postingsOf(all)), inOrder(all))));
});

test('a phrase starts where its next word stands at the right distance on the same page', () => {
  fc.assert(
    fc.property(places, places, fc.integer({ min: 1, max: 3 }), (first, second, distance) => {
      const [starts, next] = [postingsOf(first), postingsOf(second)];
      const found = builder.build(() => starts.findFollowedBy(next, distance, builder));
      const seconds = new Set(second.map(String));
      const expected = first.filter(([page, position]) => seconds.has(`${page},${position + distance}`));
      assert.deepEqual(placesIn(found), inOrder(expected));
    }),
  );
});

test('a read that fails leaves nothing for the next', () => {
  assert.throws(() =>
    builder.build(() => {
      builder.add(9, 9);
      throw new Error('The file is damaged.');
    }),
  );
  assert.deepEqual(placesIn(postingsOf([[1, 2]])), [[1, 2]]);
});

test('a phrase is found after 70,000 occurrences of its first word', () => {
  const index = indexOf([`${'heron '.repeat(70_000)}otter`, 'otter heron']);
  const [hit, ...others] = hitsOf(index, '"heron otter"').hits;
  assert.deepEqual([hit.id, others], ['0', []]);
  assert.match(hit.snippet, /heron otter$/);
});

test('a set of pages holds what a Set would, and picks its best as a stable sort would', () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(99), { maxLength: 120, size: 'max' }),
      fc.integer({ min: 1, max: 9 }),
      (added, count) => {
        const pages = new PageSet(100);
        for (const page of added) pages.add(page);
        const expected = [...new Set(added)].sort((a, b) => a - b);
        assert.deepEqual([pages.toArray(), pages.size], [expected, expected.length]);
        assert.deepEqual(
          [...Array(100).keys()].filter((page) => pages.has(page)),
          expected,
        );
        assert.deepEqual(
          pages.best(count, (page, other) => page % 7 > other % 7),
          expected.toSorted((a, b) => (b % 7) - (a % 7)).slice(0, count),
        );
      },
    ),
  );
});
