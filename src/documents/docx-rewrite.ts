import { render } from 'dom-serializer';
import { Element, isTag, Text, type ChildNode, type ParentNode } from 'domhandler';
import { limits, tooIntricate } from '../core/limits.ts';
import type { Numbering } from './docx-numbering.ts';
import { mathmlOf } from './equations.ts';
import { children, nameOf } from './xml.ts';

/** Carries what `rewriteForMammoth` adds into mammoth's HTML. */
export const ADDED_STYLES = ['r.AddedMathml => math:fresh', 'r.AddedListLabel => data:fresh'];

/** Most of a document's elements say how it looks. Each costs mammoth much memory, so it gets only these. */
const PROPERTIES = /^(?:[pr]|tc|tr|tbl)Pr$/;
const MEANINGFUL = /^(?:[pr]Style|numPr|rPr|del|b|i|u|strike|highlight|vertAlign|gridSpan|vMerge|tblHeader)$/;

const toXml = (nodes: ChildNode[]) => render(nodes, { xmlMode: true, encodeEntities: 'utf8' });

const namespacesOf = ({ attribs }: Element) =>
  Object.fromEntries(Object.entries(attribs).filter(([name]) => name.startsWith('xmlns')));

/** A part's XML, with all that mammoth would drop without a trace turned into plain runs. It changes `root`. */
export function rewriteForMammoth(root: ParentNode, numbering: Numbering): string {
  const top = children(root);
  const prefix = top[0]?.name.replace(/[^:]*$/, '') ?? '';
  const element = (name: string, content: ChildNode[] = [], attributes = {}) =>
    new Element(prefix + name, attributes, content);
  const styledRun = (style: string, text: string) =>
    element('r', [
      element('rPr', [element('rStyle', [], { [`${prefix}val`]: style })]),
      element('t', [new Text(text)]),
    ]);

  let count = 0;
  const rewrite = (node: ChildNode): ChildNode[] => {
    if (!isTag(node)) return [node];
    const name = nameOf(node);
    if (name === 'proofErr') return [];
    if (PROPERTIES.test(name)) {
      node.children = children(node).filter((property) => MEANINGFUL.test(nameOf(property)));
      if (node.children.length === 0) return [];
    }
    if (name === 'p' || name === 'r') node.attribs = namespacesOf(node);
    if (++count > limits.elements) throw tooIntricate('The document', 'Open it in Word, or save it as PDF.');
    if (name === 'oMath') return [styledRun('AddedMathml', toXml([mathmlOf(node)]))];
    if (name === 'oMathPara') {
      return children(node, 'oMath').flatMap((line) => [...rewrite(line), element('r', [element('br')])]);
    }
    if (name === 'br' || name === 'cr') return [element('br')];
    if (name === 'ptab') return [element('tab')];
    // A drawing comes twice, for new versions of Word and for old, and its paragraphs must be counted once.
    if (name === 'Choice') return [node];

    const label = name === 'p' && numbering.nextLabel(node);
    node.children = node.children.flatMap(rewrite);
    if (label) node.children.unshift(styledRun('AddedListLabel', `${label} `));
    return /^(?:fldSimple|dir|bdo|ruby|rubyBase)$/.test(name) ? node.children : [node];
  };
  return toXml(top.flatMap(rewrite));
}
