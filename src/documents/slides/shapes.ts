import type { Element, ParentNode } from 'domhandler';
import type { Box } from '../../core/box.ts';
import type { InheritedText } from '../office/drawingml.ts';
import type { Part } from '../office/part.ts';
import { child, children, first, isTrue, nameOf, shownChildren } from '../office/xml.ts';

export interface Shape {
  element: Element;
  /** What the layout uses it for. A placeholder that names no role holds the slide's content. */
  role: string | undefined;
  /** On the slide, after its groups have moved and scaled it. */
  box: Box | undefined;
  hidden: boolean;
  inherited: InheritedText;
}

const DEGREE = 60_000;

/** A shape's name and placeholder are in its first child. */
const placeholderOf = (shape: Element) => first(children(shape)[0], 'ph');

function roleOf(shape: Element): string | undefined {
  const placeholder = placeholderOf(shape);
  const type = placeholder && (placeholder.attribs.type ?? 'body');
  if (type === 'ctrTitle') return 'title';
  return type === 'obj' ? 'body' : type;
}

/** The shapes of a slide, out of their groups. `templates` are its layout and its master. */
export function shapesOf(slide: Part, templates: Part[]): Shape[] {
  const placeholders = templates.map(({ root }) =>
    shownChildren(first(root, 'spTree')).filter(placeholderOf),
  );
  const within = (group: ParentNode | undefined, place: (box: Box) => Box, isInHidden: boolean): Shape[] =>
    shownChildren(group).flatMap((element) => {
      const hidden = isInHidden || isTrue(child(children(element)[0], 'cNvPr')?.attribs.hidden);
      if (nameOf(element) === 'grpSp')
        return within(element, (box) => place(outOfGroup(element, box)), hidden);
      const role = roleOf(element);
      const models = role ? modelsOf(element, placeholders) : [];
      const box = [element, ...models].map(boxOf).find(Boolean);
      const listStyles = models.flatMap((model) => first(model, 'lstStyle') ?? []);
      return {
        element,
        role,
        box: box && place(box),
        hidden,
        inherited: { listStyles, isBulleted: role === 'body' },
      };
    });
  return within(first(slide.root, 'spTree'), (box) => box, false);
}

/** A placeholder follows the layout's with its index, which follows the master's with its role. */
function modelsOf(shape: Element, [layout = [], master = []]: Element[][]): Element[] {
  const indexOf = (element: Element) => placeholderOf(element)?.attribs.idx ?? '0';
  const role = roleOf(shape);
  const hasRole = (other: Element) => roleOf(other) === role;
  const inLayout = layout.find((other) => indexOf(other) === indexOf(shape)) ?? layout.find(hasRole);
  return [inLayout, master.find(hasRole)].filter((model) => model !== undefined);
}

const transformOf = (shape: Element) =>
  child(child(shape, 'spPr') ?? child(shape, 'grpSpPr') ?? shape, 'xfrm');

function rectangle(transform: Element | undefined, offset: string, extent: string): Box | undefined {
  const { x, y } = child(transform, offset)?.attribs ?? {};
  const { cx, cy } = child(transform, extent)?.attribs ?? {};
  const [left, top] = [Number(x), Number(y)];
  const box = { left, top, right: left + Number(cx), bottom: top + Number(cy) };
  return Number.isFinite(box.right + box.bottom) ? box : undefined;
}

function boxOf(shape: Element): Box | undefined {
  const transform = transformOf(shape);
  const box = rectangle(transform, 'off', 'ext');
  return box && turned(box, box, transform);
}

function outOfGroup(group: Element, box: Box): Box {
  const transform = transformOf(group);
  const [outer, inner] = [rectangle(transform, 'off', 'ext'), rectangle(transform, 'chOff', 'chExt')];
  if (!outer || !inner) return box;
  const mapped = (start: 'left' | 'top', end: 'right' | 'bottom', flip: string) => {
    const scale = (outer[end] - outer[start]) / (inner[end] - inner[start] || 1);
    const [near, far] = [(box[start] - inner[start]) * scale, (box[end] - inner[start]) * scale];
    return isTrue(transform?.attribs[flip])
      ? ([outer[end] - far, outer[end] - near] as const)
      : ([outer[start] + near, outer[start] + far] as const);
  };
  const [[left, right], [top, bottom]] = [mapped('left', 'right', 'flipH'), mapped('top', 'bottom', 'flipV')];
  return turned({ left, top, right, bottom }, outer, transform);
}

/** By the nearest quarter turn, clockwise about the middle of `around`. */
function turned(box: Box, around: Box, transform: Element | undefined): Box {
  const [x, y] = [(around.left + around.right) / 2, (around.top + around.bottom) / 2];
  let result = box;
  for (let turns = Math.round(Number(transform?.attribs.rot) / DEGREE / 90) & 3; turns > 0; turns--) {
    const { left, top, right, bottom } = result;
    result = { left: x + y - bottom, right: x + y - top, top: y - x + left, bottom: y - x + right };
  }
  return result;
}
