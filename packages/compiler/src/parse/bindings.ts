import type { AnyNode, Function as FunctionNode, Identifier, Node, Pattern } from 'acorn';

/** One declared name. */
export interface Binding {
  readonly name: string;
  readonly owner: Node;
  /** Declared by `var`, which makes it exist from the start of its function. */
  hoisted: boolean;
  /** Of a `var` that hides a parameter: that parameter, whose value it starts with. */
  parameter?: Binding;
  constant: boolean;
  reassigned: boolean;
  /** Assigned by a function other than its owner, and so possibly during any call. */
  assignedInClosure: boolean;
  usedInClosure: boolean;
}

export interface Bindings {
  /** The declaration that an identifier means. A free identifier has none. */
  readonly of: ReadonlyMap<Identifier, Binding>;
  readonly hoistedIn: ReadonlyMap<Node, readonly Binding[]>;
}

interface Scope {
  readonly parent?: Scope;
  readonly owner: Node;
  readonly names: Map<string, Binding>;
  /** It holds a function's `var`s, apart from the parameters in `parent`. */
  readonly ownVars?: boolean;
}

const BLOCK_SCOPES = /^(BlockStatement|SwitchStatement|For(In|Of)?Statement|CatchClause)$/;

/** Applies JavaScript's scoping rules. It does not recurse, so no depth of nesting overflows it. */
export function resolveBindings(root: FunctionNode): Bindings {
  const uses: { identifier: Identifier; scope: Scope; assigns: boolean }[] = [];
  const hoistedIn = new Map<Node, Binding[]>();
  const functionScopes = new Map<Node, Scope>();

  function declare(pattern: Pattern, scope: Scope, kind: string): void {
    const home = kind === 'var' ? functionScopes.get(scope.owner)! : scope;
    for (const { name } of identifiersIn(pattern)) {
      const earlier = home.names.get(name);
      if (earlier) {
        earlier.reassigned = true;
        continue;
      }
      const binding: Binding = {
        name,
        owner: scope.owner,
        hoisted: kind === 'var',
        parameter: kind === 'var' && home.ownVars ? home.parent!.names.get(name) : undefined,
        constant: kind === 'const',
        reassigned: false,
        assignedInClosure: false,
        usedInClosure: false,
      };
      home.names.set(name, binding);
      if (binding.hoisted) hoistedIn.get(scope.owner)!.push(binding);
    }
  }

  function enter(node: AnyNode, outer: Scope): Scope {
    if (isFunction(node)) {
      const named: Scope = { parent: outer, owner: node, names: new Map() };
      if (node.id) declare(node.id, node.type === 'FunctionDeclaration' ? outer : named, 'const');
      const scope: Scope = { parent: named, owner: node, names: new Map() };
      functionScopes.set(node, scope);
      hoistedIn.set(node, []);
      for (const parameter of node.params) declare(parameter, scope, 'let');
      return scope;
    }
    if (node.type === 'VariableDeclaration') {
      for (const { id } of node.declarations) declare(id, outer, node.kind);
    }
    for (const identifier of identifiersIn(assignedBy(node))) {
      uses.push({ identifier, scope: outer, assigns: true });
    }
    if (node.type === 'Identifier') uses.push({ identifier: node, scope: outer, assigns: false });
    if (!BLOCK_SCOPES.test(node.type)) return outer;
    const { body, params } = outer.owner as FunctionNode;
    if (node === body && params.some(({ type }) => type !== 'Identifier')) {
      // Default values do not see the body's `var`s.
      outer = { parent: outer, owner: outer.owner, names: new Map(), ownVars: true };
      functionScopes.set(outer.owner, outer);
    }
    const scope: Scope = { parent: outer, owner: outer.owner, names: new Map() };
    if (node.type === 'CatchClause' && node.param) declare(node.param, scope, 'let');
    return scope;
  }

  const pending: [AnyNode, Scope][] = [[root as AnyNode, { owner: root, names: new Map() }]];
  for (let next; (next = pending.pop());) {
    const scope = enter(...next);
    for (const child of childrenOf(next[0])) pending.push([child, scope]);
  }

  const of = new Map<Identifier, Binding>();
  for (const { identifier, scope, assigns } of uses) {
    let home: Scope | undefined = scope;
    while (home && !home.names.has(identifier.name)) home = home.parent;
    const binding = home?.names.get(identifier.name);
    if (!binding) continue;
    of.set(identifier, binding);
    binding.reassigned ||= assigns;
    binding.usedInClosure ||= binding.owner !== scope.owner;
    binding.assignedInClosure ||= assigns && binding.owner !== scope.owner;
  }
  return { of, hoistedIn };
}

function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return node.type.endsWith('FunctionExpression') || node.type === 'FunctionDeclaration';
}

function assignedBy(node: AnyNode): AnyNode | undefined {
  if (node.type === 'UpdateExpression') return node.argument;
  const assigns = /^(AssignmentExpression|For(In|Of)Statement)$/.test(node.type);
  return assigns && 'left' in node ? node.left : undefined;
}

export function identifiersIn(pattern: AnyNode | null | undefined): Identifier[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern];
    case 'ArrayPattern':
      return pattern.elements.flatMap(identifiersIn);
    case 'ObjectPattern':
      return pattern.properties.flatMap(identifiersIn);
    case 'Property':
      return identifiersIn(pattern.value);
    case 'AssignmentPattern':
      return identifiersIn(pattern.left);
    case 'RestElement':
      return identifiersIn(pattern.argument);
    default:
      return [];
  }
}

/** Leaves out the identifiers that are labels or property names. */
export function childrenOf(node: AnyNode): AnyNode[] {
  const computed = 'computed' in node && node.computed;
  const children: AnyNode[] = [];
  for (const field in node) {
    if (field === 'label' || (!computed && (field === 'key' || field === 'property'))) continue;
    const value = node[field as keyof AnyNode] as unknown;
    if (typeof value !== 'object') continue;
    for (const child of Array.isArray(value) ? value : [value]) {
      if (typeof child?.type === 'string') children.push(child);
    }
  }
  return children;
}
