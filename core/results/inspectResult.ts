import { cutJson, jsonBytes, MAX_RESULT_BYTES } from '../base/cutJson';
import { fingerprint, isObject, type Json, type JsonObject } from '../base/json';
import { MAX_DEPTH } from '../base/rewriteJson';
import { verifyAttestation } from '../checks/signedToken';
import type { RuleInput } from '../expression/types';
import type { Tool } from '../registry/types';
import { REDACTED, redactDeclared, redactForModel } from '../text/redact';
import { BOUNDARY_BYTES, sanitize, wrap, type Sanitized } from '../text/sanitize';
import { checkEffect } from './checkEffect';
import { checkTenant } from './checkTenant';
import { findChanges, type Change } from './findChanges';
import { fail, listPaths, PASSED, SKIPPED, type Finding } from './finding';
import type { Checks, Inspection } from './types';

export interface InspectionInput {
	ruleInput: RuleInput;
	inputHash: string;
	/** Another claim on the same resource ran at the same time. */
	overlapped: boolean;
}

type Findings = Partial<Record<keyof Checks, Finding>>;
type Layer = Finding & { value: Json; notes: string[]; notices?: string[] };

/** The gravest first. A quarantine is last, since a reviewer can lift it. */
const PRECEDENCE = ['attestation', 'tenant', 'output', 'effect', 'sanitizer'] as const;

function fitsDepth(value: Json, depth: number): boolean {
	if (typeof value !== 'object' || value === null) return true;
	return depth > 0 && Object.values(value).every((part) => fitsDepth(part, depth - 1));
}

/** Nodes also emit dates and undefined. Gives undefined for what is too large to check, or is not JSON. */
export function resultText(value: Json | undefined): string | undefined {
	try {
		const text = JSON.stringify(value ?? null);
		return Buffer.byteLength(text) > MAX_RESULT_BYTES ? undefined : text;
	} catch {
		return undefined;
	}
}

function toPlainJson(text: string | undefined): Json | undefined {
	const plain = text === undefined ? undefined : (JSON.parse(text) as Json);
	return fitsDepth(plain ?? null, MAX_DEPTH) ? plain : undefined;
}

function toState(state: JsonObject | undefined): JsonObject | undefined {
	const plain = toPlainJson(resultText(state));
	return isObject(plain) ? plain : undefined;
}

function checkAttestation(
	tool: Tool,
	body: Json,
	{ inputHash, ruleInput }: InspectionInput,
): Layer {
	if (!tool.attestation) return { ...SKIPPED, value: body, notes: [] };
	if (!isObject(body) || body.output === undefined || typeof body.attestation !== 'string') {
		return { ...fail('result_unattested', ['attestation.missing']), value: body, notes: [] };
	}
	let reasons: string[];
	try {
		const { publicKey, audience } = tool.attestation;
		const claims = verifyAttestation(body.attestation, publicKey, ruleInput.now, audience);
		const bound = { tool: tool.name, input_hash: inputHash, output_hash: fingerprint(body.output) };
		reasons = Object.entries(bound)
			.filter(([claim, value]) => claims[claim] !== value)
			.map(([claim]) => `attestation.wrong_claim: ${claim}`);
	} catch {
		reasons = ['attestation.invalid'];
	}
	const finding = reasons.length > 0 ? fail('result_unattested', reasons) : PASSED;
	return { ...finding, value: body.output, notes: [] };
}

/** n8n gives a list of one row as that row. Only the tool's `output` can say that it was a list. */
function asDeclared({ output }: Tool, body: Json): Json {
	if (!output || Array.isArray(body) || body === null) return body;
	const fits = (value: Json): boolean => output.check(output.dropUndeclared(value).value).ok;
	const isList = isObject(output.schema) && output.schema.type === 'array';
	return isList || (!fits(body) && fits([body])) ? [body] : body;
}

function checkOutput({ output, result: policy }: Tool, body: Json): Layer {
	if (!output) return { ...SKIPPED, value: body, notes: [] };
	const { value, dropped } = output.dropUndeclared(body);
	if (policy.undeclared === 'refuse' && dropped.length > 0) {
		const reasons = listPaths('output.undeclared', dropped);
		return { ...fail('invalid_output', reasons), value: body, notes: [] };
	}
	const notes = listPaths('output.dropped', dropped);
	const bytes = jsonBytes(value);
	if (bytes > policy.maxBytes) {
		return { ...fail('invalid_output', [`output.too_large: ${bytes} bytes`]), value, notes };
	}
	const checked = output.check(value);
	const notices =
		dropped.length > 0 ? ['Fields that this tool does not declare were left out.'] : [];
	if (checked.ok) return { ...PASSED, value: checked.value, notes, notices };
	const reasons = checked.issues.flatMap(({ rule, path }) => listPaths(`output.${rule}`, [path]));
	return { ...fail('invalid_output', reasons), value, notes };
}

/** Secrets are sought after stripping, which can join one up, and before cutting, which can split one. */
function prepareForModel({ result: policy, redact: paths }: Tool, body: Json): Layer {
	const mode = policy.sanitize;
	const { value, flagged, notes, notices }: Sanitized =
		mode === 'off'
			? { value: body, flagged: false, notes: [], notices: [] }
			: sanitize(body, { removeWording: mode === 'strip' || mode === 'wrap' });
	let finding = mode === 'off' ? SKIPPED : PASSED;
	if (mode === 'quarantine' && flagged) finding = fail('result_quarantined', [...notes]);

	const safe = policy.showsSecrets ? redactDeclared(value, paths) : redactForModel(value, paths);
	const text = JSON.stringify(safe);
	if (text !== JSON.stringify(value)) {
		notes.push('output.redacted');
		notices.push(`Secret or private values were replaced with ${REDACTED}.`);
	}
	const bytes = Buffer.byteLength(text);
	if (bytes > policy.maxBytes - (mode === 'wrap' ? BOUNDARY_BYTES : 0)) {
		notes.push(`output.cut: ${bytes} bytes`);
		notices.push('The result was too long, and parts are left out where it says [cut].');
	}
	const fit = mode === 'wrap' ? wrap : cutJson;
	return { ...finding, value: fit(safe, policy.maxBytes), notes, notices };
}

/** Only the names mapped after the call are compared. One with no earlier state counts as all new. */
function changesIn({ before = {}, after = {} }: RuleInput, idField: string): Change[] {
	const earlier = Object.entries(before).filter(([name]) => Object.hasOwn(after, name));
	return findChanges(Object.fromEntries(earlier), after, idField);
}

function summarize(findings: Findings, result: Json, notes: string[]): Inspection {
	const statuses = PRECEDENCE.map((name) => [name, (findings[name] ?? SKIPPED).status]);
	const checks = Object.fromEntries(statuses) as Checks;
	const denials = PRECEDENCE.flatMap((name) => findings[name]?.denial ?? []);
	if (denials.length === 0) return { checks, result, notes };
	const reasons = denials.flatMap((denial) => denial.reasons);
	return { checks, denial: { refusal: denials[0].refusal, reasons }, result, notes };
}

function runLayers(tool: Tool, body: Json, input: InspectionInput): Inspection {
	const { idField } = tool.result;
	const attestation = checkAttestation(tool, body, input);
	const result = asDeclared(tool, attestation.value);
	const ruleInput: RuleInput = {
		...input.ruleInput,
		before: toState(input.ruleInput.before),
		after: toState(input.ruleInput.after),
		result,
	};
	const changes = changesIn(ruleInput, idField);
	const { overlapped } = input;
	// The tenant is read from the whole result, as the output schema may drop the field that names it.
	const { tenant: own } = ruleInput.caller;
	const tenant = checkTenant(tool, own, result, changes, overlapped);
	const effect = tool.effect && checkEffect(tool.effect, idField, ruleInput, changes, overlapped);
	const output = checkOutput(tool, result);
	const sanitizer = prepareForModel(tool, output.value);
	const inspection = summarize(
		{ attestation, tenant, output, effect, sanitizer },
		sanitizer.value,
		[...output.notes, ...sanitizer.notes],
	);
	const notice = [output, sanitizer].flatMap(({ notices = [] }) => notices).join(' ');
	return notice ? { ...inspection, notice } : inspection;
}

function unreadable(reason: string): Inspection {
	return summarize({ output: fail('invalid_output', [reason]) }, null, []);
}

/** Runs every check that the tool declares on a successful result. Never throws. */
export function inspectResult(tool: Tool, input: InspectionInput & { body: Json }): Inspection {
	return inspectText(tool, resultText(input.body), input);
}

/** The same, of what `resultText` gave. */
export function inspectText(
	tool: Tool,
	text: string | undefined,
	input: InspectionInput,
): Inspection {
	const body = toPlainJson(text);
	if (body === undefined) return unreadable('output.unreadable: too large, too deep or not JSON');
	try {
		return runLayers(tool, body, input);
	} catch {
		// The effect has happened, so the claim must be closed whatever a check does.
		return unreadable('output.unreadable: a check could not finish');
	}
}
