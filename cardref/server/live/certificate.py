"""A self-signed certificate. Phones give a page their camera only over HTTPS."""

import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from cardref.home import data_folder, replace_file

# Apple's devices refuse certificates that last much longer.
LIFETIME = timedelta(days=365)


def certificate_for(addresses: Sequence[str]) -> Path:
    """A PEM file with its key. It is kept while it fits, so that a phone warns only once."""
    path = data_folder() / "phone.pem"
    names = [x509.IPAddress(ipaddress.ip_address(address)) for address in addresses]
    now = datetime.now(UTC)
    with suppress(OSError, ValueError, x509.ExtensionNotFound):
        kept = x509.load_pem_x509_certificate(path.read_bytes())
        covered = kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if set(names) <= set(covered) and kept.not_valid_after_utc > now + timedelta(days=1):
            return path

    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "cardref on this computer")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    replace_file(path, certificate.public_bytes(pem) + secret)
    return path
