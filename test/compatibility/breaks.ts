import { isDeepStrictEqual } from 'node:util';
import { isResult, lowerBounds, upperBounds, type Surface, type Terms } from './surface.ts';

const parentOf = (name: string) => name.replace(/ \S+$/, '');

/** Each way in which a program that was written against `before` could fail with `now`. */
export function breaks(before: Surface, now: Surface): string[] {
  const changes = Object.entries(before).flatMap(([name, terms]) => {
    const compare = isResult(name) ? resultBreaks : inputBreaks;
    const found = now[name] ? compare(terms, now[name]) : ['is gone'];
    return found.filter(Boolean).map((what) => `${name}: ${what}`);
  });
  const newDemands = Object.keys(now).filter(
    (name) => !before[name] && before[parentOf(name)] && now[name]!.required && !isResult(name),
  );
  return [...changes, ...newDemands.map((name) => `${name}: is new and required`)];
}

/** No list stands for everything. */
const covers = (wide?: unknown[], narrow?: unknown[]) =>
  !wide || narrow?.every((item) => wide.includes(item) || (item === 'integer' && wide.includes('number')));

function inputBreaks(before: Terms, now: Terms) {
  return [
    !covers(now.types, before.types) && 'takes fewer types',
    !covers(now.values, before.values) && 'takes fewer values',
    now.required && !before.required && 'is now required',
    'default' in before && !isDeepStrictEqual(before.default, now.default) && 'has another default',
    ...lowerBounds.map(
      (key) => (now[key] ?? -Infinity) > (before[key] ?? -Infinity) && `has a higher ${key}`,
    ),
    ...upperBounds.map((key) => (now[key] ?? Infinity) < (before[key] ?? Infinity) && `has a lower ${key}`),
  ];
}

function resultBreaks(before: Terms, now: Terms) {
  return [
    !covers(before.types, now.types) && 'can have another type',
    before.values && !covers(now.values, before.values) && 'lost a value',
    before.required && !now.required && 'can now be absent',
  ];
}
