import { convert, operation, read, when } from '../ir/build';
import type {
  Expression,
  Kernel,
  MachineType,
  Statement,
  StatementOf,
  Variable,
} from '../ir/nodes';
import { mapBodies, mapCode, mapExpressions } from '../ir/walk';
import { MachineExpressions, typedConstant, type Analyses } from './machine-expressions';

/** From the source level to the machine level. Bounds checks that ranges settle are dropped. */
export function selectTypes(kernel: Kernel, analyses: Analyses, boundsChecks: boolean): Kernel {
  const machine = new MachineExpressions(analyses);
  const typed = (variable: Variable): Variable => machine.variable(variable);
  const typeOf = (variable: Variable): MachineType => variable.type as MachineType;
  const asIndex = (index: Expression): Expression =>
    machine.as(index, machine.integerType(index) ?? 'i64');

  function lowerBody(body: Statement[]): Statement[] {
    return body.flatMap(lowerStatement);
  }

  function lowerStatement(statement: Statement): Statement | Statement[] {
    switch (statement.kind) {
      case 'assign': {
        const target = typed(statement.target);
        return { ...statement, target, value: machine.as(statement.value, typeOf(target)) };
      }
      case 'shuffle': {
        const target = typed(statement.target);
        const value = machine.as(statement.value, typeOf(target));
        return { ...statement, target, value, index: machine.as(statement.index, 'i32') };
      }
      case 'load':
      case 'atomic': {
        const { span, array } = statement;
        const target = typed(statement.target);
        const loaded = machine.variable(statement.target, array.element.type);
        const load = { ...statement, target: loaded, index: asIndex(statement.index) };
        if (load.kind === 'atomic') {
          load.value &&= machine.as(load.value, array.element.type);
          load.expected &&= machine.as(load.expected, array.element.type);
        }
        if (loaded === target) return load;
        return [
          load,
          { kind: 'assign', span, target, value: convert(read(loaded), typeOf(target)) },
        ];
      }
      case 'store': {
        const value = machine.as(statement.value, statement.array.element.type);
        return { ...statement, index: asIndex(statement.index), value };
      }
      case 'checkIndex':
        return lowerCheck(statement);
      case 'if': {
        const condition = machine.natural(statement.condition);
        const { then, otherwise } = statement;
        const neverFails =
          condition.kind === 'constant' && !condition.value && then[0]?.kind === 'fault';
        return neverFails
          ? lowerBody(otherwise)
          : mapBodies({ ...statement, condition }, lowerBody);
      }
      default:
        return mapBodies(
          mapExpressions(statement, (expression) => machine.natural(expression)),
          lowerBody,
        );
    }
  }

  function lowerCheck({ span, site, ...check }: StatementOf<'checkIndex'>): Statement[] {
    const target = typed(check.target);
    const integer = machine.integerType(check.value, check.extent);
    const type = integer ?? machine.comparisonFloatType(check.value, check.extent);
    const unchecked = machine.variable({ ...check.target, id: -check.target.id, name: 'at' }, type);
    const [index, extent] = [read(unchecked), machine.as(check.extent, type)];
    const { lo, hi } = analyses.ranges.of(check.value);
    const tests = [
      (!integer || lo < 0) && operation('ge', 'bool', index, typedConstant(0, type)),
      (!integer || hi >= analyses.ranges.of(check.extent).lo) &&
        operation('lt', 'bool', index, extent),
      !integer && operation('eq', 'bool', operation('trunc', type, index), index),
    ].filter((test) => test !== false);
    if (tests.length === 0 || !boundsChecks) {
      return [{ kind: 'assign', span, target, value: machine.as(check.value, typeOf(target)) }];
    }
    const valid = tests.reduce((a, b) => operation('and', 'bool', a, b));
    const fault: Statement = { kind: 'fault', span, site, details: [index, extent] };
    return [
      { kind: 'assign', span, target: unchecked, value: machine.as(check.value, type) },
      when(span, operation('not', 'bool', valid), [fault]),
      { kind: 'assign', span, target, value: convert(index, typeOf(target)) },
    ];
  }

  const { ids } = kernel;
  const lowered = mapCode(kernel, lowerBody);
  return {
    ...lowered,
    ids: {
      global: ids.global.map(typed),
      local: ids.local.map(typed),
      group: ids.group.map(typed),
    },
    range: kernel.range.map(typed),
    inputs: machine.inputs,
    reductions: lowered.reductions.map((reduction) => ({
      ...reduction,
      state: reduction.state.map(({ accumulator, other, partials }) => ({
        accumulator: typed(accumulator),
        other: typed(other),
        partials,
      })),
    })),
  };
}
