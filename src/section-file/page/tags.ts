import { isCheckBox } from '../../page/tags.ts';
import { Property } from '../schema.ts';
import type { Node, Space } from '../store/space.ts';

const range = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, at) => first + at);

const CHECK_BOX_SHAPES = new Set([...range(1, 12), 28, 30, 32, 48, 50, 52, 69, 71, 73, ...range(89, 99)]);

/** Graph's name for the built-in tag of each shape. Labels are translated, and shapes are not. */
const NAME_OF_SHAPE = new Map([
  [3, 'to-do'],
  [8, 'client-request'],
  [12, 'schedule-meeting'],
  [13, 'important'],
  [15, 'question'],
  [17, 'critical'],
  [18, 'phone-number'],
  [21, 'idea'],
  [23, 'address'],
  [24, 'remember-for-blog'],
  [100, 'project-a'],
  [106, 'send-in-email'],
  [118, 'contact'],
  [121, 'music-to-listen-to'],
  [122, 'movie-to-see'],
  [125, 'source-for-article'],
  [131, 'password'],
  [132, 'book-to-read'],
  [136, 'highlight'],
]);

/** Built-in tags that share their shape with another. */
const NAMED_BY_LABEL = new Set(['call-back', 'web-site-to-visit']);

const DONE = 1;

/** The value of `data-tag`. A custom tag, which Graph drops, is named after its label. */
export function tagsOf(space: Space, node: Node): string {
  const names = node.properties.sets(Property.tags).flatMap((tag) => {
    // An Outlook task has no definition, and carries its shape itself.
    const definition = space.child({ properties: tag }, Property.tagDefinition)?.properties ?? tag;
    const shape = definition.integer(Property.tagShape) ?? 0;
    const words = definition.text(Property.tagLabel)?.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const label = words.join('-').toLowerCase();
    const name = NAMED_BY_LABEL.has(label) ? label : (NAME_OF_SHAPE.get(shape) ?? label);
    // Other tags usually have the "done" bit set too, and it means nothing on them.
    if (!CHECK_BOX_SHAPES.has(shape)) return isCheckBox(name) ? `tag-${name}` : name;
    const state = (tag.integer(Property.tagStatus) ?? 0) & DONE ? ':completed' : '';
    return isCheckBox(name) ? name + state : [`to-do${state}`, name];
  });
  return [...new Set(names)].filter(Boolean).join(',');
}
