import { conformance } from 'tsycl/conformance';

conformance('reference', { required: true });
