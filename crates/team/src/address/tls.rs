//! What each `sslmode` checks of a server, as libpq has it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memcourt_store::{Error, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls13_signature_with_raw_key};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificates::{self, Chain};
use super::parameters::Parameters;
use super::{SslMode, unusable};

pub struct TlsFiles {
    roots: Option<PathBuf>,
    revoked: Option<PathBuf>,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

#[derive(Debug)]
struct Verifier {
    /// Empty if the connection is only to be encrypted.
    roots: Vec<CertificateDer<'static>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl TlsFiles {
    pub fn take(given: &mut Parameters) -> Self {
        Self {
            roots: given.take_file("sslrootcert", "root.crt"),
            revoked: given.take_file("sslcrl", "root.crl"),
            certificate: given.take_file("sslcert", "postgresql.crt"),
            key: given.take_file("sslkey", "postgresql.key"),
        }
    }

    pub fn names_the_systems_roots(&self) -> bool {
        self.roots.as_ref().is_some_and(|roots| roots == "system")
    }

    #[expect(deprecated, reason = "ring is the one provider in this binary")]
    pub fn connector(&self, mode: SslMode) -> Result<MakeRustlsConnect> {
        let failed = |error| Error::failed(format!("TLS cannot be set up: {error}"));
        let provider = Arc::new(ring::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(failed)?;
        let verifies = matches!(mode, SslMode::VerifyCa | SslMode::VerifyFull);
        if let Some(list) = self.revoked.as_ref().filter(|_| verifies || self.roots.is_some()) {
            return Err(unusable(
                "sslcrl",
                format!("revocation lists such as {} are not supported", list.display()),
            ));
        }
        if self.names_the_systems_roots() && mode != SslMode::VerifyFull {
            return Err(unusable("sslmode", "use verify-full with sslrootcert=system"));
        }
        // Anyone can get a certificate from the system's authorities, so with those the name is always checked.
        let builder = if self.roots.as_ref().map_or(verifies, |roots| roots == "system") {
            builder.with_platform_verifier().map_err(failed)?
        } else {
            let roots =
                self.roots.as_ref().map_or(Ok(Vec::new()), |roots| certificates_in("sslrootcert", roots))?;
            let verifier = Verifier { roots, checks_name: mode == SslMode::VerifyFull, algorithms };
            builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
        };
        let mut config = match &self.certificate {
            None => builder.with_no_client_auth(),
            Some(certificate) => {
                let key = self.key.as_ref().and_then(|key| PrivateKeyDer::from_pem_file(key).ok());
                let key = key.ok_or_else(|| {
                    unusable("sslkey", "name the key of `sslcert`, in PEM and with no passphrase")
                })?;
                let key = ring::sign::any_supported_type(&key).map_err(|error| unusable("sslkey", error))?;
                let own = rustls::sign::CertifiedKey::new(certificates_in("sslcert", certificate)?, key);
                builder.with_client_cert_resolver(Arc::new(rustls::sign::SingleCertAndKey::from(own)))
            }
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

fn certificates_in(parameter: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let read = CertificateDer::pem_file_iter(file).and_then(|all| all.collect::<Result<Vec<_>, _>>());
    let found = read.ok().filter(|certificates| !certificates.is_empty());
    found.ok_or_else(|| {
        unusable(parameter, format!("{} is missing, or holds no certificate in PEM", file.display()))
    })
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if !self.roots.is_empty() {
            Chain { own, intermediates }.verify(&self.roots, now, self.algorithms.all)?;
        }
        if self.checks_name {
            certificates::verify_name(own, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let of_scheme = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let (algorithms, key) =
            (of_scheme.flat_map(|(_, algorithms)| *algorithms), certificates::key_of(certificate)?);
        let is_valid = certificates::has_signed(&key, message, signed.signature(), algorithms);
        is_valid.then(HandshakeSignatureValid::assertion).ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature_with_raw_key(
            message,
            &certificates::key_of(certificate)?,
            signed,
            &self.algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
