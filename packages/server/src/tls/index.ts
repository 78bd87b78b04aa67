export {
  Certificates,
  closeAtExpiry,
  peerCertificate,
  type CertificateExpiry,
  type PeerCertificate,
} from './certificates';
export type { ClientTls } from './credentials';
